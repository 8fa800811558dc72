#include "codec/channel/subscribe.hpp"
#include "fuzz/plan.hpp"
#include "fuzz/seeds/seeds.hpp"

namespace psgate::fuzz::seeds {
namespace planning {
namespace {

using namespace codec;
using namespace codec::channel;
using enum Action;
using enum Name;
using enum Number;

constexpr std::string_view alter_queue = "ALTER QLOCAL('{queue}')";

std::pair<Number, std::int32_t> with(Wrapping wrapping) { return {header, static_cast<std::int32_t>(wrapping)}; }

void add_queues(Files& files) {
  files["gateway/syncpoint"] = write_plan({
      {put, {}, {{put_option, put_options::syncpoint}, {priority, 9}}},
      {commit},
      {get, {}, {{get_option, get_options::syncpoint}, {client, 1}}},
      {back_out, {}, {{client, 1}}},
      {witness},
      {stop_disk, {}, {{amount, 1}}},
      {put1, {{queue, "ALIAS"}}},
      {witness},
      {get, {{selector, "n IS NULL"}}, {{get_option, get_options::wait}}},
  });
  files["gateway/reports"] = write_plan({
      {put1, {}, {{report, report_options::coa}, {report, report_options::cod}, {msg_flags, msg_flags::in_group}}},
      {put1, {{queue, "TINY"}, {reply_queue, "REMOTE"}}, {{report, report_options::expiration}, {expiry, 3}}},
      {advance, {}, {{amount, 12}}},
      {get},
      {crash},
  });
  files["gateway/groups"] = write_plan({
      {put, {}, {{msg_flags, msg_flags::segment}, {id, 1}, with(Wrapping::mde)}},
      {put, {}, {{msg_flags, msg_flags::last_segment}, {id, 1}, {offset, 4}}},
      {restart},
      {get, {}, {{get_option, get_options::all_segments_available}, {get_option, get_options::logical_order}}},
  });
  files["gateway/deferred"] = write_plan({
      {put_deferred, {}, {{id, 1}, {put_option, put_options::syncpoint}}},
      {settle_deferred, {}, {{id, 1}}},
      {commit},
      {put_deferred, {}, {{id, 2}}},
      {settle_deferred, {}, {{id, 2}, {amount, 1}}},
      {get},
  });
  files["gateway/transmission"] = write_plan({
      {put1, {{queue, "REMOTE"}}},
      {put1, {{queue, "QM2"}}, {with(Wrapping::xqh), {priority, -5}}},
      {get, {{queue, "QM2"}}, {{get_option, get_options::convert}, {ccsid, 500}}},
  });
  files["gateway/npmclass"] = write_plan({
      {mqsc, {{statement, alter_queue}, {attribute, "NPMCLASS(HIGH)"}, {attribute, "TRIGGER INITQ(REPLY) PROCESS(P)"}}},
      {put, {}, {{persistence, 0}, with(Wrapping::rfh2)}},
      {restart},
      {put, {}, {{persistence, 0}, with(Wrapping::dlh)}},
      {mqsc, {{statement, alter_queue}, {attribute, "NPMCLASS(NORMAL)"}}},
      {get},
  });
  files["gateway/dynamic"] = write_plan({
      {put, {{queue, "MODEL"}}, {{put_option, put_options::syncpoint}}},
      {close, {{queue, last_dynamic_queue}}, {{client, 2}, {close_option, close_options::delete_purge}}},
      {disconnect},
      {mqsc, {{statement, "DELETE QLOCAL('{queue}') PURGE"}, {queue, last_dynamic_queue}}},
  });
}

void add_subscriptions(Files& files) {
  const auto durable = [](std::int32_t how) {
    return Move{subscribe,
                {{subscription, "S1"}},
                {{sub_option, how}, {sub_option, sub_options::durable}, {sub_option, sub_options::managed}}};
  };
  files["gateway/managed"] = write_plan({
      {publish, {}, {{put_option, put_options::retain}}},
      durable(sub_options::create),
      {request_publications, {}, {{handle, 2}}},
      {get, {}, {{handle, 1}}},
      {close, {}, {{handle, 1}, {close_option, close_options::delete_purge}}},
      {publish},
      {drop},
      durable(sub_options::resume),
      {close, {}, {{handle, 2}, {close_option, close_options::remove_sub}}},
  });
  for (const auto& [name, which, coding] : dialects) {
    const auto run = [which = which](Verb what, std::pair<Number, std::int32_t> more) {
      return Move{
          command, {}, {{dialect, static_cast<std::int32_t>(which)}, {verb, static_cast<std::int32_t>(what)}, more}};
    };
    files["gateway/" + std::string(name)] = write_plan({
        run(Verb::reg_sub, {msg_type, msg_types::request}),
        run(Verb::publish, {pub_option, pub_options::retain}),
        {stop_disk},
        run(Verb::req_update, {persistence, 1}),
        run(Verb::delete_pub, {report, report_options::pan}),
        run(Verb::dereg_sub, {reg_option, reg_options::dereg_all}),
        {get, {{queue, "REPLY"}}},
    });
  }
}

}  // namespace
}  // namespace planning

void add_plans(Files& files) {
  using namespace planning;
  add_queues(files);
  add_subscriptions(files);
}

}  // namespace psgate::fuzz::seeds
