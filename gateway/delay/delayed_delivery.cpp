#include "gateway/delay/delayed_delivery.hpp"

#include "broker/queues/delays.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/mq_formats.hpp"
#include "gateway/messages/transient.hpp"

namespace psgate::gateway {
namespace {

// Timers do not follow the wall clock when it is set, so it is read at least this often.
constexpr broker::Duration longest_sleep = std::chrono::seconds(1);
constexpr broker::Duration retry_interval = std::chrono::seconds(10);

// The sender's authority was checked when it sent.
Status send_on(broker::Transaction& transaction, const broker::Entry& entry) {
  if (!entry.content().delay) return fail(Reason::header_error, "it was not sent with a delivery delay");
  const broker::Principal authority = broker::Principal::queue_manager();
  return transaction.accept(broker::onward(entry.content(), entry, authority)).map([](std::size_t) {});
}

Status set_aside(broker::Transaction& transaction, const broker::Entry& entry, const Error& cause) {
  const broker::Delay* delay = entry.content().delay.get();
  if (delay != nullptr && !delay->queue.queue.empty()) return transaction.dead_letter(entry, delay->queue, cause);
  // One subscriber's full queue would cost all the others the publication, and no handler could send it again.
  if (is_transient(cause.reason)) return fail(cause.reason, "an MQDLH cannot name a topic");
  return transaction.dead_letter(entry, {std::string(broker::names::delay_queue)}, cause);
}

}  // namespace

DelayedDelivery::DelayedDelivery(broker::Broker& broker)
    : broker_(broker),
      timer_(broker.scheduler()),
      consumer_(broker, broker.catalog().queue(broker::names::delay_queue),
                {.choose = [this] { return choose(); },
                 .on_batch =
                     [this](broker::Consumer::Batch one) {
                       std::ignore = consumer_.consume(one.front().position, [this](auto& transaction, auto& held) {
                         release(transaction, held);
                         return Status();
                       });
                       consumer_.request({});
                     }}) {
  consumer_.request_later({});
}

broker::Consumer::Choice DelayedDelivery::choose() {
  const auto next = consumer_.entries().lowest_correl_id();
  if (!next || consumer_.queue().definition().get_inhibited) return {};
  const broker::Duration left = broker::due_time_of(*next.entry) - broker_.scheduler().now();
  if (left <= broker::Duration(0)) return {next};
  timer_.start(std::min(left, longest_sleep), [this] { consumer_.reconsider(); });
  return {};
}

void DelayedDelivery::release(broker::Transaction& transaction, const broker::Entry& held) {
  const broker::WallTime now = broker_.scheduler().now();
  broker::Entry entry = held;
  entry.backout_count = 0;
  if (held.content().delay) entry.envelope = held.content().delay->envelope;
  if (entry.envelope.expires <= now) {
    if (entry.envelope.report_expiry) transaction.report(entry, broker::Report::expiry);
    return;
  }
  // It goes to the back, so that it holds up no other.
  if (const Status sent = send_on(transaction, entry); !sent && !give_up(transaction, entry, sent.error())) {
    transaction.postpone(held, now + retry_interval);
  }
}

bool DelayedDelivery::give_up(broker::Transaction& transaction, const broker::Entry& entry, const Error& cause) {
  using namespace codec::report_options;
  const std::int32_t report = descriptor_of(entry, broker_.scheduler().now()).report;
  const bool discard = (report & discard_msg) != 0;
  if (const Status kept = discard ? Status() : set_aside(transaction, entry, cause); !kept) {
    broker_.warn("a delayed message will be tried again",
                 {cause.reason, fmt::format("{}; nor can it be dead-lettered: {}", cause.detail, kept.error().detail)});
    return false;
  }
  if ((report & exception) != 0) {
    transaction.report(entry, make_report(broker_, entry, exception, static_cast<std::int32_t>(cause.reason)));
  }
  broker_.warn(discard ? "a delayed message was discarded" : "a delayed message was dead-lettered", cause);
  return true;
}

}  // namespace psgate::gateway
