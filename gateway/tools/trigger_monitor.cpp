#include "gateway/tools/trigger_monitor.hpp"

#include <fmt/chrono.h>

#include <map>
#include <thread>

#include "codec/headers.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"
#include "gateway/tools/programs.hpp"

namespace psgate::gateway::tools {
namespace triggers {
namespace {

using namespace std::chrono_literals;

// The MQFB codes that a trigger's dead-letter header has as its reason.
constexpr Reason cannot_be_started{265}, tm_error{266}, appl_type_error{267};

// MQTMC2, which is the trigger message as 732 characters.
codec::Bytes as_characters(const codec::Tm& trigger, const std::string& q_mgr) {
  codec::Writer writer({}, codec::Writer::Overflow::cut);
  writer.eye_catcher("TMC ");
  writer.text("Version", "   2", 4);
  writer.text("QName", trigger.q_name, 48);
  writer.text("ProcessName", trigger.process_name, 48);
  writer.text("TriggerData", trigger.trigger_data, 64);
  writer.text("ApplType", "", 4);
  writer.text("ApplId", trigger.appl_id, 256);
  writer.text("EnvData", trigger.env_data, 128);
  writer.text("UserData", trigger.user_data, 128);
  writer.text("QMgrName", q_mgr, 48);
  return writer.finish().value_or("");
}

Result<codec::Tm> trigger_in(const client::Message& message) {
  if (message.md.next.format != codec::formats::trigger) {
    return fail(tm_error, "a message's Format is {}, not MQTRIG", codec::quoted(message.md.next.format));
  }
  codec::Reader reader(message.data, message.md.next.coding);
  auto trigger = codec::read<codec::Tm>(reader);
  if (!trigger) return fail(tm_error, "a trigger message is faulty: {}", describe(trigger.error()));
  return trigger;
}

class Monitor {
 public:
  Monitor(client::Connection& connection, const MonitorSettings& settings, const Operator& user)
      : connection_(connection), settings_(settings), user_(user) {}

  Status run() {
    using namespace wire::get_options;
    using wire::common_options::fail_if_quiescing;
    PSGATE_TRY(const client::Queue queue,
               connection_.open_queue({.object_name = settings_.initiation_queue},
                                      wire::open_options::input_as_q_def | fail_if_quiescing));
    user_.tell(fmt::format("waiting for trigger messages on {}", queue.name));
    for (std::size_t served = 0; served != settings_.count;) {
      wait_until([&] { return background_.size() < settings_.most_programs || user_.wants_stop(); });
      if (user_.wants_stop()) break;
      const auto message = connection_.get(
          queue, {.options = wait | syncpoint | fail_if_quiescing, .wait_interval_ms = longest_wait.count()});
      if (!message && message.error().reason == Reason::no_msg_available) continue;
      if (!message) return tl::make_unexpected(message.error());
      PSGATE_CHECK(serve(*message));
      ++served;
    }
    return {};
  }

 private:
  struct Started {
    pid_t id;
    std::string subject;
    bool in_background;
  };

  // A message that starts nothing reaches the dead-letter queue in the unit of work that takes it.
  Status serve(const client::Message& message) {
    const Result<Started> program = trigger_in(message).and_then([&](const codec::Tm& it) { return start(it); });
    if (!program) return give_up(message, program.error());
    PSGATE_CHECK(connection_.commit());
    if (program->in_background) {
      background_.emplace(program->id, program->subject);
      return {};
    }
    std::optional<Ending> ending;
    bool is_terminated = false;
    wait_until([&] {
      if (user_.stop_requests() > 1 && !std::exchange(is_terminated, true)) terminate_program(program->id);
      ending = ending_of(program->id);
      return ending.has_value();
    });
    const std::string line = fmt::format("{} {}", program->subject, ending->text);
    if (!ending->is_good && !is_terminated) return give_up(message, {cannot_be_started, line});
    user_.tell(line);
    return {};
  }

  Result<Started> start(const codec::Tm& trigger) {
    const std::string subject = fmt::format("queue {}, process {}", trigger.q_name, trigger.process_name);
    if (trigger.appl_type != codec::appl_types::unix_program) {
      return fail(appl_type_error, "{}: its APPLTYPE is {}, not UNIX", subject, trigger.appl_type);
    }
    const auto command =
        command_line_of(trigger.appl_id, as_characters(trigger, connection_.channel().q_mgr()), trigger.env_data);
    const auto id = command.and_then(start_program);
    if (!id) return fail(cannot_be_started, "{}: {}", subject, id.error().detail);
    Started program{*id, fmt::format("{}: {} (pid {})", subject, command->arguments.front(), *id),
                    command->in_background};
    user_.tell(program.subject + (program.in_background ? " started in the background" : " started"));
    return program;
  }

  Status give_up(const client::Message& message, const Error& cause) {
    const Status kept = dead_letter(message, cause.reason);
    if (!kept && message.md.persistence != 0) {
      PSGATE_CHECK(connection_.back_out());
      return fail(kept.error().reason, "{}; the message is persistent, and cannot be dead-lettered: {}", cause.detail,
                  kept.error().detail);
    }
    PSGATE_CHECK(connection_.commit());
    user_.tell(fmt::format("{}; the message was {}", cause.detail,
                           kept ? "dead-lettered" : "discarded: " + describe(kept.error())));
    return {};
  }

  Status dead_letter(const client::Message& message, Reason cause) {
    PSGATE_TRY(const std::string queue, dead_letter_queue_of(connection_));
    if (const auto trigger = trigger_in(message); trigger && trigger->q_name == queue) {
      return fail(Reason::invalid_destination, "on the dead-letter queue it would trigger the same program again");
    }
    const std::tm now = fmt::gmtime(std::time(nullptr));
    const codec::Dlh header{.cause = cause,
                            .dest_q_name = settings_.initiation_queue,
                            .dest_q_mgr_name = connection_.channel().q_mgr(),
                            .put = {codec::appl_types::unix_program, "psgate trigger-monitor",
                                    fmt::format("{:%Y%m%d}", now), fmt::format("{:%H%M%S}00", now)}};
    PSGATE_TRY(const codec::Spliced letter, codec::prepend(header, {}, codec::Spliced::of(message.payload())));
    codec::Md md = message.md;
    md.next = letter.label;
    return connection_.put1(queue, md, letter.joined(), wire::put_options::syncpoint).map([](const codec::Md&) {});
  }

  // Meanwhile it reaps, and makes a call now and then so that the channel does not look idle.
  void wait_until(const std::function<bool()>& holds) {
    Clock::time_point last_call = Clock::now();
    for (auto pause = 1ms; reap(), !holds(); pause = std::min(pause * 2, 50ms)) {
      std::this_thread::sleep_for(pause);
      if (Clock::now() - last_call < longest_wait) continue;
      std::ignore = connection_.commit();  // If the connection is broken, the next get says so.
      last_call = Clock::now();
    }
  }

  void reap() {
    std::erase_if(background_, [&](const auto& program) {
      const std::optional<Ending> ending = ending_of(program.first);
      if (ending) user_.tell(fmt::format("{} {}", program.second, ending->text));
      return ending.has_value();
    });
  }

  client::Connection& connection_;
  const MonitorSettings& settings_;
  const Operator& user_;
  std::map<pid_t, std::string> background_;
};

}  // namespace
}  // namespace triggers

Status monitor_triggers(client::Connection& connection, const MonitorSettings& settings, const Operator& user) {
  return triggers::Monitor(connection, settings, user).run();
}

}  // namespace psgate::gateway::tools
