#include "gateway/pubsub/processing.hpp"

#include "gateway/events/q_mgr_events.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/mq_formats.hpp"
#include "gateway/messages/transient.hpp"
#include "gateway/pubsub/commands.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway {
namespace {

using broker::Undelivered;
using codec::Completion;
namespace reports = codec::report_options;

class Processing {
 public:
  Processing(broker::Transaction& transaction, broker::CatchUp& catch_up, Announcer& announcer,
             const broker::Entry& entry, const std::string& queue, CommandCounts& counts, events::Events& events)
      : transaction_(transaction),
        catch_up_(catch_up),
        announcer_(announcer),
        broker_(transaction.broker()),
        settings_(broker_.catalog().queue_manager()),
        entry_(entry),
        md_(descriptor_of(entry, broker_.scheduler().now())),
        queue_(queue),
        counts_(counts),
        events_(events) {}

  Verdict run() {
    if (entry_.envelope.report_delivery) transaction_.report(entry_, broker::Report::delivery);
    if (const auto allowed = check_may_answer(); !allowed) {
      count("refused");
      raise_authority_event();
      return give_up_or_retry({Reason::command_not_authorized, allowed.error().detail});
    }
    const auto mark = transaction_.mark();
    const auto response = run_command(transaction_, catch_up_, announcer_, entry_, md_, queue_);
    if (catch_up_.is_pending()) return Verdict::catching_up;
    count(!response ? "refused" : response->completion == Completion::ok ? "ok" : "warning");
    if (!response) {
      transaction_.roll_back_to(mark);
      if (response.error().error.reason == Reason::command_not_authorized) raise_authority_event();
      return refuse(response.error());
    }
    if (!wants_response(response->completion)) return Verdict::done;
    const auto reply = reply_for(*response);
    const Status sent = reply.and_then([&](const broker::Draft& one) { return send(one); });
    if (sent) return Verdict::done;
    // A publication stands without its response; a subscriber that was not told must not stay registered.
    if (reply && (!entry_.envelope.persistent() || queue_ != broker::names::control_queue)) {
      return without_response(*reply, sent.error());
    }
    transaction_.roll_back_to(mark);
    return give_up_or_retry(sent.error());
  }

 private:
  void count(std::string_view result) {
    const auto dialect = codec::dialect_of(md_.next.format);
    ++counts_[{dialect ? codec::name_of(*dialect) : "none", result}];
  }

  // A command that is held up is tried again and again, but has one event.
  void raise_authority_event() const {
    if (!settings_.authority_events || entry_.backout_count > 0) return;
    const auto message = codec::decode_command({md_.next, entry_.content().data});
    command_refused(events_, entry_.content().provenance.principal.user,
                    message ? static_cast<std::int32_t>(message->command.verb) : 0);
  }

  [[nodiscard]] bool wants_response(Completion completion) const {
    if (!codec::dialect_of(md_.next.format)) return false;
    const std::int32_t asking = completion == Completion::ok       ? reports::pan
                                : completion == Completion::failed ? reports::nan
                                                                   : reports::pan | reports::nan;
    return md_.msg_type == codec::msg_types::request || (md_.report & asking) != 0;
  }

  [[nodiscard]] broker::Address reply_address() const { return {md_.reply_to_q, md_.reply_to_q_mgr}; }

  [[nodiscard]] Status check_may_answer() const {
    if (!wants_response(Completion::warning)) return {};
    return broker_.authorities().check_destination(entry_.content().provenance.principal, reply_address());
  }

  Result<broker::Draft> reply_for(const codec::Response& response) {
    PSGATE_TRY(const codec::Spliced message, codec::encode_response(response, {md_.next, entry_.content().data}));
    const broker::WallTime now = broker_.scheduler().now();
    codec::Md md = answering(md_, codec::msg_types::reply);
    md.expiry = md_.expiry;
    md.next = message.label;
    md.reply_to_q_mgr = settings_.name;
    md.put = put_context(codec::appl_types::broker, settings_.name, now);
    return draft_of(md, message.joined(), entry_.content().provenance, now);
  }

  Status send(const broker::Draft& reply) {
    return transaction_.accept({reply, reply_address(), entry_.content().provenance.principal, broker::Source::broker})
        .map([](std::size_t) {});
  }

  Verdict refuse(const codec::Problem& problem) {
    if (wants_response(Completion::failed) &&
        reply_for({Completion::failed, problem}).and_then([&](const broker::Draft& one) { return send(one); })) {
      const bool is_unauthorised = problem.error.reason == Reason::command_not_authorized;
      report(is_unauthorised ? log::Level::warning : log::Level::info, "was refused", problem.error);
      return Verdict::done;
    }
    return give_up_or_retry(problem.error);
  }

  Verdict without_response(const broker::Draft& reply, const Error& cause) {
    const Undelivered rule = entry_.envelope.persistent() ? Undelivered::safe : settings_.non_persistent_response;
    const bool kept = (rule == Undelivered::normal || rule == Undelivered::safe) &&
                      transaction_.dead_letter(reply, reply_address(), cause);
    if (!kept && (rule == Undelivered::safe || rule == Undelivered::keep)) return retry(cause);
    report(log::Level::warning,
           kept ? "ran, but its response was dead-lettered" : "ran, but its response was discarded", cause);
    return Verdict::done;
  }

  Verdict give_up_or_retry(const Error& cause) {
    const bool persistent = entry_.envelope.persistent();
    const bool under_syncpoint = persistent || !settings_.syncpoint_only_if_persistent;
    if (is_transient(cause.reason) && under_syncpoint && entry_.backout_count < settings_.command_retries)
      return retry(cause);

    const bool discard = (md_.report & reports::discard_msg) != 0;
    const auto kept = discard ? Status() : transaction_.dead_letter(entry_, {queue_}, cause);
    if (!kept && (persistent || settings_.non_persistent_input == Undelivered::keep)) {
      return retry(
          {cause.reason, fmt::format("{}; nor can it be dead-lettered: {}", cause.detail, kept.error().detail)});
    }
    if ((md_.report & reports::exception) != 0) {
      transaction_.report(entry_,
                          make_report(broker_, entry_, reports::exception, static_cast<std::int32_t>(cause.reason)));
    }
    report(log::Level::warning, kept && !discard ? "was dead-lettered" : "was discarded", cause);
    return Verdict::done;
  }

  Verdict retry(const Error& cause) {
    constexpr std::int32_t attempts_per_line = 60;
    if (entry_.backout_count % attempts_per_line == 0) {
      report(log::Level::warning, "will be tried again, and holds up those behind it", cause);
    }
    return Verdict::retry_later;
  }

  void report(log::Level level, std::string_view fate, const Error& cause) const {
    static log::Throttle throttle;  // A sender can cause these at will.
    throttle.write(
        level, fmt::format("a command on {} from {} (user {}, MsgId {}) {}: {}", queue_,
                           codec::quoted(md_.put.appl_name), codec::quoted(entry_.content().provenance.principal.user),
                           codec::to_hex(codec::view_of(md_.msg_id)), fate, describe(cause)));
  }

  broker::Transaction& transaction_;
  broker::CatchUp& catch_up_;
  Announcer& announcer_;
  broker::Broker& broker_;
  const broker::QueueManagerDefinition& settings_;
  const broker::Entry& entry_;
  const codec::Md md_;
  const std::string& queue_;
  CommandCounts& counts_;
  events::Events& events_;
};

}  // namespace

Verdict process_command(broker::Transaction& transaction, broker::CatchUp& catch_up, Announcer& announcer,
                        const broker::Entry& entry, const std::string& queue, CommandCounts& counts,
                        events::Events& events) {
  return Processing(transaction, catch_up, announcer, entry, queue, counts, events).run();
}

}  // namespace psgate::gateway
