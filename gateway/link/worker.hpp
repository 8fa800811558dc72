// One direction of a link, for one queue: a thread that connects, moves batches, and connects again.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "gateway/events/channel_events.hpp"
#include "gateway/link/staging.hpp"
#include "gateway/link/status.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::link {

// Made, asked about and destroyed on the broker's thread.
class Worker {
 public:
  // Outbound if there is no inbound queue.
  Worker(events::Events& events, Post post, broker::LinkDefinition definition, std::string inbound,
         std::shared_ptr<SharedTopics> topics = nullptr);
  ~Worker();

  const broker::LinkDefinition link;
  const std::string inbound_queue, own_q_mgr, own_q_mgr_id;

  [[nodiscard]] const std::string& queue() const { return staging_.source(); }
  [[nodiscard]] const Staging& staging() const { return staging_; }
  // For either thread.
  [[nodiscard]] Progress progress() const;
  void update(const std::function<void(Progress&)>& change);

  // For the worker's thread. Runs the work on the broker's, and returns once what it did is stored.
  [[nodiscard]] Status ask(const std::function<Status(Staging&)>& work);
  // Likewise. These end early if the worker is stopped, and the second if there may be something to send.
  void pause(broker::Duration time);
  void await_work(broker::Duration time);
  void mark_running();

 private:
  void run(const std::stop_token& stop);
  [[nodiscard]] Result<std::unique_ptr<client::Connection>> connect() const;
  void raise(bool& flag);
  // On the broker's thread. A link has the events of a message channel.
  void tell_started();
  void tell_stopped(events::Qualifier how, const Error& cause);

  broker::Broker& broker_;
  events::Events& events_;
  bool is_told_as_started_ = false;  // On the broker's thread.
  const Post post_;
  Staging staging_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Progress progress_;
  bool has_work_ = false;
  std::stop_token stop_;
  broker::Lifeline lifeline_;
  std::jthread thread_;  // Last, so that it ends first, and no task that it posted runs after it.
};

}  // namespace psgate::gateway::link
