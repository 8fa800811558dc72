// MQPUT and MQPUT1.
#include "codec/chain.hpp"
#include "gateway/events/q_mgr_events.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/extension.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/mqi/counting.hpp"
#include "gateway/mqi/distribution_list.hpp"
#include "gateway/mqi/segmentation.hpp"

namespace psgate::gateway {
namespace putting {
namespace {

using namespace wire::put_options;
using namespace wire::common_options;

constexpr std::int32_t any_put_context = any_context | default_context | no_context;
constexpr std::int32_t publishing_options = retain | suppress_reply_to | not_own_subs | warn_if_no_subs_matched;

constexpr std::int32_t known_options = syncpoint | no_syncpoint | new_msg_id | new_correl_id | any_put_context |
                                       logical_order | alternate_user_authority | fail_if_quiescing | resolve_local_q |
                                       async_response | sync_response | scope_q_mgr | publishing_options |
                                       md_for_output_only;

Status check_options(const wire::Pmo& pmo, bool is_to_topic) {
  const std::int32_t options = pmo.options;
  if ((options & ~known_options) != 0 || has_several(options, syncpoint | no_syncpoint) ||
      has_several(options, any_put_context) || has_several(options, async_response | sync_response) ||
      (!is_to_topic && (options & retain) != 0)) {
    return fail(Reason::options_error, "put options {:#x} are not supported here, or contradict each other", options);
  }
  if (pmo.pub_level < 0 || pmo.pub_level > broker::highest_level) return fail(Reason::pmo_error, "PubLevel is 0 to 9");
  return {};
}

// Each way of opening allows the lesser ones too.
Status check_context_allowed(std::int32_t wanted, std::int32_t opened) {
  constexpr struct {
    std::int32_t option, allowed_by;
    Reason reason;
  } rules[] = {
      {pass_identity_context, any_context, Reason::not_open_for_pass_ident},
      {pass_all_context, pass_all_context | set_all_context, Reason::not_open_for_pass_all},
      {set_identity_context, set_identity_context | set_all_context, Reason::not_open_for_set_ident},
      {set_all_context, set_all_context, Reason::not_open_for_set_all},
  };
  for (const auto& rule : rules) {
    if ((wanted & rule.option) != 0 && (opened & rule.allowed_by) == 0) {
      return fail(rule.reason, "the queue was not opened for that context option");
    }
  }
  return {};
}

Status set_context(Application& application, const wire::Pmo& pmo, codec::Md& md) {
  const auto has = [&](std::int32_t option) { return (pmo.options & option) != 0; };
  const codec::Md* source = has(set_identity_context | set_all_context) ? &md : nullptr;
  if (has(pass_identity_context | pass_all_context)) {
    const auto from = application.objects.find(pmo.context);
    if (from == application.objects.end() || (from->second.options & wire::open_options::save_all_context) == 0) {
      return fail(Reason::context_handle_error, "Context is not a handle opened with MQOO_SAVE_ALL_CONTEXT");
    }
    if (!from->second.saved_context) return fail(Reason::context_not_available, "that handle has got no message");
    source = &*from->second.saved_context;
  } else if (has(no_context)) {
    static const codec::Md blank;
    source = &blank;
  }
  if (source != nullptr) {
    md.identity = source->identity;
  } else {
    md.identity = {user_identifier_of(application.user()), application.identity.accounting_token};
  }
  if (source != nullptr && has(pass_all_context | set_all_context | no_context)) {
    md.put = source->put;
    md.appl_origin_data = source->appl_origin_data;
  } else {
    md.put = put_context(application.identity.appl_type, {}, application.broker().scheduler().now());
    md.put.appl_name = application.identity.appl_name;
    md.appl_origin_data.clear();
  }
  return {};
}

// A reply queue that is a remote definition stands for what that definition names.
void settle_reply_address(const broker::Catalog& catalog, codec::Md& md) {
  if (!md.reply_to_q_mgr.empty()) return;
  const broker::QueueView alias = md.reply_to_q.empty() ? nullptr : catalog.queue(md.reply_to_q);
  if (alias && alias->definition().type == broker::QueueType::remote) {
    md.reply_to_q = alias->definition().remote_name;
    md.reply_to_q_mgr = alias->definition().remote_q_mgr;
  }
  if (md.reply_to_q_mgr.empty()) md.reply_to_q_mgr = catalog.queue_manager().name;
}

// Filling so much new memory would hold the thread.
codec::Bytes take_bytes(PutData data) {
  constexpr std::size_t longest_copied = std::size_t{16} << 20;
  if (data.view.size() <= longest_copied) return codec::Bytes(data.view);
  data.call.erase(0, static_cast<std::size_t>(data.view.data() - data.call.data()));
  data.call.resize(data.view.size());
  return std::move(data.call);
}

broker::PutRequest request_of(const Application& application, std::int32_t options, PutTiming timing) {
  broker::PutRequest request{
      (options & syncpoint) != 0,
      timing.deferred,
      {(options & retain) != 0, (options & suppress_reply_to) != 0, (options & scope_q_mgr) != 0},
      timing.delay};
  if ((options & not_own_subs) != 0) {
    request.publishing.is_own = [own = application.session.id()](const auto& other) { return other.session == own; };
  }
  return request;
}

// One that is for output only is made from the message handles. Only the client can read those, so it has done that.
codec::Md descriptor_given(const Application& application, const wire::PutCall& call) {
  const wire::Pmo& pmo = call.pmo;
  if ((pmo.options & md_for_output_only) == 0 || pmo.original_msg_handle != 0 || pmo.new_msg_handle != 0)
    return call.md;
  return {.version = call.md.version, .next = {.coding = application.peer.coding}};
}

Result<Reason> put_to_one(Application& application, OpenObject& object, wire::Pmo& pmo, codec::Md& md, PutData data,
                          PutTiming timing) {
  if (pmo.recs_present != 0) return fail(Reason::recs_present_error, "only a put to a distribution list has records");
  broker::Broker& broker = application.broker();
  const broker::Route& route = object.queue->route();
  give_ids(broker, pmo.options, md);
  std::size_t matched = 1;
  if (const std::size_t room = timing.is_plain() ? segment_room(broker.catalog(), route, md, data.view.size()) : 0;
      room > 0) {
    PSGATE_TRY(const auto segments,
               split_message(application.session, md, data.view, provenance_of(application, pmo), room));
    PSGATE_CHECK(object.queue->put(segments, (pmo.options & syncpoint) != 0));
  } else {
    broker::Draft draft = draft_of(md, take_bytes(data), provenance_of(application, pmo), broker.scheduler().now());
    PSGATE_TRY(matched, object.queue->put(std::move(draft), request_of(application, pmo.options, timing)));
  }
  pmo.destinations = {route.remote ? 0 : 1, route.remote ? 1 : 0};
  pmo.resolved_q_name = object.resolved.queue;
  pmo.resolved_q_mgr_name = object.resolved.q_mgr;
  return matched == 0 && (pmo.options & warn_if_no_subs_matched) != 0 ? Reason::no_subs_matched : priority_warning(md);
}

}  // namespace
}  // namespace putting

void give_ids(broker::Broker& broker, std::int32_t put_options, codec::Md& md) {
  using namespace wire::put_options;
  if ((put_options & new_msg_id) != 0 || md.msg_id == codec::Id()) md.msg_id = broker.next_id();
  if ((put_options & new_correl_id) != 0) md.correl_id = broker.next_id();
}

broker::Provenance provenance_of(const Application& application, const wire::Pmo& pmo) {
  return {.principal = application.session.principal, .pub_level = pmo.pub_level, .session = application.session.id()};
}

Reason priority_warning(const codec::Md& md) {
  return md.priority > broker::highest_priority ? Reason::priority_exceeds_maximum : Reason::none;
}

namespace putting {
namespace {

Result<Reason> check_and_put(Application& application, OpenObject& object, wire::PutCall& call, PutData data,
                             PutTiming timing) {
  const bool is_list = !object.members.empty();
  if ((!object.queue && !is_list) || (object.options & wire::open_options::output) == 0) {
    return fail(Reason::not_open_for_output, "{} is not open for output", object.name);
  }
  if (is_list && !timing.is_plain())
    return fail(Reason::options_error, "a put to a list cannot be deferred or delayed");
  broker::Broker& broker = application.broker();
  const std::int32_t options = call.pmo.options;
  PSGATE_CHECK(application.check_quiescing(options));
  PSGATE_CHECK(check_options(call.pmo, !is_list && object.queue->route().topic));
  PSGATE_CHECK(check_context_allowed(options, object.options));

  codec::Md md = descriptor_given(application, call);
  std::int32_t& ccsid = md.next.coding.ccsid;
  if (ccsid == codec::ccsids::undefined || ccsid == codec::ccsids::inherit) ccsid = application.peer.coding.ccsid;
  PSGATE_CHECK(absorb_extension(md, data.view));
  const std::size_t size = data.view.size();
  PSGATE_CHECK(set_context(application, call.pmo, md));
  const bool in_unit = (options & syncpoint) != 0;
  if (is_list) PSGATE_CHECK(check_group_id(object, call.pmo, md.grouping));
  const codec::Id given_group = md.grouping.group_id;
  PSGATE_CHECK(object.groups.prepare(md, size, (options & logical_order) != 0, in_unit, broker));
  settle_reply_address(broker.catalog(), md);

  Result<Reason> outcome = is_list ? put_to_list(application, object, call.pmo, md, data.view)
                                   : put_to_one(application, object, call.pmo, md, data, timing);
  if (!outcome && outcome.error().reason == Reason::put_inhibited && !is_list) {
    inhibited(application.applications.events, application.as_client(),
              {object.kind, object.name, object.resolved.q_mgr, object.queue->route().topic.value_or("")},
              Reason::put_inhibited);
  }
  PSGATE_TRY(const Reason warning, std::move(outcome));
  object.groups.advance(md, size, in_unit);
  if (is_list) md.grouping.group_id = given_group;  // No queue has the list's own.
  // The caller's own spelling of these stays.
  if ((options & md_for_output_only) == 0) {
    md.next = std::move(call.md.next);
    md.reply_to_q = std::move(call.md.reply_to_q);
    md.reply_to_q_mgr = std::move(call.md.reply_to_q_mgr);
  }
  call.md = std::move(md);
  return warning;
}

}  // namespace
}  // namespace putting

Result<Reason> mqput(Application& application, OpenObject& object, wire::PutCall& call, PutData data,
                     PutTiming timing) {
  const std::size_t size = data.view.size();
  Result<Reason> outcome = putting::check_and_put(application, object, call, data, timing);
  counting::put(application, object, call.md, size, outcome.has_value());
  return outcome;
}

Result<Reason> mqput1(Application& application, wire::Put1Call& call, PutData data) {
  using namespace putting;
  const std::int32_t options = call.put.pmo.options;
  const bool is_topic = call.od.object_type == wire::object_types::topic;
  if (!is_topic && call.od.object_type != wire::object_types::queue) {
    return fail(Reason::object_type_error, "MQPUT1 needs a queue or a topic");
  }
  if ((options & logical_order) != 0) return fail(Reason::options_error, "MQPUT1 cannot put in logical order");
  wire::OpenCall open{
      .od = call.od,
      .options = wire::open_options::output | (options & (any_context | alternate_user_authority | resolve_local_q))};
  if (call.od.recs_present != 0) {
    auto outcome = put1_to_list(application, open, call.put, data);
    call.od = std::move(open.od);
    return outcome;
  }

  const auto route = broker::resolve(application.broker().catalog(), {call.od.object_name, call.od.object_q_mgr_name});
  if (!is_topic && route && route->named->definition().type == broker::QueueType::model) {
    return fail(Reason::q_type_error, "{} is a model queue", call.od.object_name);
  }
  Result<OpenObject> object = open_object(application, open);
  if (CallCounts& calls = application.applications.calls; !object) {
    ++(is_topic ? calls.to_topics : calls.to_queues).failed_put1s;
    return failure_of(object);
  }
  object->is_for_one_put = true;
  call.od = open.od;
  return mqput(application, *object, call.put, data);
}

}  // namespace psgate::gateway
