#include "gateway/link/batches.hpp"

#include <sstream>

#include "gateway/link/remote_topics.hpp"

namespace psgate::gateway::link {
namespace {

using namespace std::chrono_literals;
namespace wire = codec::channel;
namespace get = wire::get_options;
namespace put = wire::put_options;
using wire::common_options::fail_if_quiescing;

constexpr broker::Duration idle_wait = 5s, record_wait = 2s;
constexpr int most_tries = 10;  // A second apart, as a receiver channel's MRRTY and MRTMR.

// Whether the other queue manager's trouble is its own, and says nothing about the message.
bool is_general(Reason reason) {
  using enum Reason;
  constexpr Reason reasons[] = {
      backed_out,          connection_broken,     hconn_error,          handle_not_available, syncpoint_limit_reached,
      q_mgr_not_available, storage_not_available, resource_problem,     q_mgr_quiescing,      q_mgr_stopping,
      storage_medium_full, unexpected_error,      connection_quiescing, connection_stopping};
  return std::ranges::count(reasons, reason) > 0;
}

class BatchMover {
 public:
  BatchMover(Worker& worker, client::Connection& connection) : worker_(worker), connection_(connection) {}

  Status send() {
    if (worker_.staging().has_topics()) PSGATE_CHECK(topics_.emplace(worker_, connection_).subscribe());
    PSGATE_CHECK(recover());
    for (;;) {
      std::size_t staged = 0;
      PSGATE_CHECK(worker_.ask([&](Staging& staging) {
        staging.discard_up_to(position_);
        return staging.refill().map([&] { staged = staging.staged(); });
      }));
      if (topics_) PSGATE_CHECK(topics_->follow_retained());
      if (staged > 0) {
        PSGATE_CHECK(send_batch());
        continue;
      }
      worker_.mark_running();
      worker_.await_work(topics_ ? topics_->time_to_spare(idle_wait) : idle_wait);
      if (std::chrono::steady_clock::now() - last_commit_ >= idle_wait) PSGATE_CHECK(commit());  // Is it still there?
    }
  }

  Status receive() {
    // Exclusive, so that nothing is read past messages that a dying connection still holds.
    PSGATE_TRY(const client::Queue queue,
               connection_.open_queue({.object_name = worker_.inbound_queue},
                                      wire::open_options::input_exclusive | fail_if_quiescing));
    PSGATE_CHECK(recover());
    for (;;) {
      for (std::size_t staged = 1; staged > 0;) {
        PSGATE_CHECK(worker_.ask([&](Staging& staging) {
          staging.discard_after(position_);  // The other end has these again.
          return staging.deliver().map([&] { staged = staging.staged(); });
        }));
      }
      worker_.mark_running();
      PSGATE_CHECK(receive_batch(queue));
    }
  }

 private:
  // Learns how far the last connection got. If that is still holding the record, the record cannot be seen.
  Status recover() {
    using namespace wire::open_options;
    PSGATE_TRY(sync_queue_, connection_.open_queue({.object_name = worker_.link.sync_queue},
                                                   input_shared | output | fail_if_quiescing));
    Verdict verdict = Verdict::none;  // It is about this moment alone.
    worker_.update([&](Progress& progress) { std::swap(verdict, progress.verdict); });
    std::uint64_t last_staged = 0;
    codec::Id unused{};
    PSGATE_CHECK(worker_.ask([&](Staging& staging) {
      record_id_ = staging.record_id();
      unused = staging.unused_id();
      last_staged = staging.last_sequence();
      return Status();
    }));
    if (record_id_ != codec::Id()) {
      const auto recorded = take_record();
      if (recorded) return record(*recorded);
      if (recorded.error().reason != Reason::no_msg_available) return tl::make_unexpected(recorded.error());
    }
    if (last_staged > 0 && verdict == Verdict::none) {
      return fail(Reason::outcome_pending,
                  "the sync record is not on {}; if no old connection there is holding it, see RESOLVE LINK",
                  worker_.link.sync_queue);
    }
    // A new id each time, so that a record whose commit was never answered is not mistaken for the real one.
    record_id_ = unused;
    PSGATE_CHECK(record(verdict == Verdict::crossed ? last_staged : 0));
    return worker_.ask([&](Staging& staging) { return staging.set_record_id(record_id_), Status(); });
  }

  Status send_batch() {
    std::vector<OutboundMessage> outbound;
    PSGATE_CHECK(worker_.ask(
        [&](Staging& staging) { return staging.outbound().map([&](auto found) { outbound = std::move(found); }); }));
    PSGATE_CHECK(claim_record());
    std::uint64_t reached = position_, sent = 0;
    for (const OutboundMessage& message : outbound) {
      if (Status put = put_remotely(message); put) {
        ++sent;
      } else if (!connection_.channel().status() || is_general(put.error().reason)) {
        return put;
      } else if (may_pass(put.error().reason) && ++tries_ <= most_tries) {
        worker_.update([&](Progress& progress) { progress.last_error = describe(put.error()); });
        break;
      } else {
        PSGATE_CHECK(worker_.ask([&](Staging& staging) { return staging.reject(message, put.error().reason); }));
      }
      tries_ = 0;
      reached = message.position.sequence;
    }
    const bool is_held_up = reached == position_;
    PSGATE_CHECK(record(reached));
    is_held_up ? worker_.pause(1s) : count(sent);
    return {};
  }

  Status put_remotely(const OutboundMessage& message) {
    if (std::cmp_greater(message.data.size(), connection_.channel().max_message_length())) {
      return fail(Reason::msg_too_big_for_channel, "it exceeds the channel's MAXMSGL");
    }
    if (topics_) return publish_remotely(message);
    // Where both ends have one name, the other is addressed by that of the transmission queue.
    const bool is_for_namesake =
        connection_.channel().q_mgr() == worker_.own_q_mgr && message.to.q_mgr == worker_.queue();
    const wire::Od od{.object_name = message.to.queue,
                      .object_q_mgr_name = is_for_namesake ? worker_.own_q_mgr : message.to.q_mgr};
    const std::int32_t options = put_options() | wire::common_options::set_all_context;
    return connection_.put1(od, message.md, message.data, options).map([](const auto&) {});
  }

  Status publish_remotely(const OutboundMessage& message) {
    for (const OutboundTopic& topic : message.topics) {
      Status published = topics_->publish(message, topic, put_options());
      if (published) continue;
      if (&topic != &message.topics.front()) tries_ = most_tries;  // Another try would repeat it on the earlier topics.
      return published;
    }
    return {};
  }

  Status receive_batch(const client::Queue& queue) {
    std::vector<client::Message> messages;
    for (std::size_t bytes = 0; std::ssize(messages) < worker_.link.batch_size && bytes < full_batch_bytes;) {
      auto message = take(queue, messages.empty() ? idle_wait : 0s, {});
      // What has been got can cross. Whatever stopped the next will stop the next batch.
      if (!message && (!messages.empty() || message.error().reason == Reason::no_msg_available)) break;
      if (!message) return tl::make_unexpected(message.error());
      bytes += message->data.size();
      messages.push_back(std::move(*message));
    }
    const std::size_t received = messages.size();
    if (received == 0) return {};
    PSGATE_CHECK(claim_record());
    PSGATE_CHECK(worker_.ask([&](Staging& staging) { return staging.stage(std::move(messages)); }));
    std::uint64_t reached = position_;
    PSGATE_CHECK(
        worker_.ask([&](Staging& staging) { return reached = std::max(reached, staging.last_sequence()), Status(); }));
    return record(reached).map([&] { count(received); });
  }

  [[nodiscard]] std::int32_t put_options() const {
    return put::syncpoint | fail_if_quiescing | (connection_.channel().is_v7() ? put::sync_response : 0);
  }

  Result<client::Message> take(const client::Queue& queue, broker::Duration wait, const codec::Id& correl_id) {
    return gets_.get(queue, get::wait | get::syncpoint, wait, correl_id);
  }

  Result<std::uint64_t> take_record() {
    PSGATE_TRY(const client::Message record, take(sync_queue_, record_wait, record_id_));
    if (std::uint64_t position = 0; std::istringstream(record.data) >> position) return position;
    return fail(Reason::format_error, "the sync record on {} is damaged; remove it", sync_queue_.name);
  }

  // Before any batch, so that whoever recovers next waits for this one's outcome.
  Status claim_record() {
    PSGATE_TRY(const std::uint64_t recorded, take_record());
    return recorded == position_ ? Status() : fail(Reason::backed_out, "another connection has moved the sync record");
  }

  Status record(std::uint64_t position) {
    const std::string text = fmt::format("{} is how far link {} of {} has got with {}", position, worker_.link.name,
                                         worker_.own_q_mgr, worker_.queue());
    const codec::Md md{.next = {"MQSTR"}, .persistence = 1, .correl_id = record_id_};
    PSGATE_CHECK(connection_.put(sync_queue_, md, text, put_options()));
    return commit().map([&] { position_ = position; });
  }

  // A warning from MQCMIT can mean that the work was backed out.
  Status commit() {
    PSGATE_TRY(const auto answer, connection_.call(0, wire::CommitCall()));
    last_commit_ = std::chrono::steady_clock::now();
    return answer.reason() == Reason::none ? Status() : fail(answer.reason(), "MQCMIT failed");
  }

  void count(std::uint64_t messages) {
    worker_.mark_running();
    worker_.update([&](Progress& progress) {
      progress.messages += messages;
      ++progress.batches;
      if (tries_ == 0) progress.last_error.clear();
    });
  }

  Worker& worker_;
  client::Connection& connection_;
  client::Queue sync_queue_;
  codec::Id record_id_{};
  WholeGets gets_{connection_};
  std::optional<RemoteTopics> topics_;  // If it sends publications.
  std::uint64_t position_ = 0;          // What the sync record says.
  int tries_ = 0;
  std::chrono::steady_clock::time_point last_commit_;
};

}  // namespace

Status move_batches(Worker& worker, client::Connection& connection) {
  BatchMover mover(worker, connection);
  return worker.inbound_queue.empty() ? mover.send() : mover.receive();
}

}  // namespace psgate::gateway::link
