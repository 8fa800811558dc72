// A link's TOPICS at the other end. One connection both holds the subscriptions and publishes, so that
// MQPMO_NOT_OWN_SUBS keeps what it publishes from coming back.
#pragma once

#include "gateway/link/whole_gets.hpp"
#include "gateway/link/worker.hpp"

namespace psgate::gateway::link {

// For the worker's thread.
class RemoteTopics {
 public:
  RemoteTopics(Worker& worker, client::Connection& connection) : worker_(worker), connection_(connection) {}

  // Makes or resumes the durable subscriptions, and removes those that the link no longer wants.
  [[nodiscard]] Status subscribe();
  [[nodiscard]] Status publish(const OutboundMessage& message, const OutboundTopic& to, std::int32_t options);
  // Copies what is retained there on the topics that are in doubt, unless it has only just done so.
  [[nodiscard]] Status follow_retained();
  // How long that may be left, at most `longest`.
  [[nodiscard]] broker::Duration time_to_spare(broker::Duration longest) const;

 private:
  using Clock = std::chrono::steady_clock;
  using Reader = std::function<Status(const client::Queue&, std::int32_t count)>;

  [[nodiscard]] Status unsubscribe(const std::string& name);
  // Has the retained publications that match sent to a queue, which `read` is shown if there are any.
  [[nodiscard]] Status request_retained(const std::string& pattern, const Reader& read);
  [[nodiscard]] Status copy_retained(const client::Queue& queue, std::int32_t count);

  Worker& worker_;
  client::Connection& connection_;
  WholeGets gets_{connection_};
  Clock::time_point next_look_;
};

}  // namespace psgate::gateway::link
