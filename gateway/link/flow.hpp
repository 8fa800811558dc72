// One direction of a link, for one queue: a thread that connects, ferries, and connects again.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "gateway/link/siding.hpp"

namespace psgate::gateway::link {

using Post = std::function<void(broker::Task)>;

enum class State { stopped, starting, running, retrying, in_doubt };
// What an operator says of a batch whose sync record is gone.
enum class Verdict { none, crossed, did_not_cross };

struct Progress {
  State state = State::stopped;
  std::uint64_t messages = 0, batches = 0;
  std::string last_error;
  Verdict verdict = Verdict::none;
};

// Made, asked about and destroyed on the broker's thread.
class Flow {
 public:
  // Outbound if there is no inbound queue.
  Flow(broker::Broker& broker, Post post, broker::LinkDefinition definition, std::string inbound);

  const broker::LinkDefinition link;
  const std::string inbound_queue, own_q_mgr;

  [[nodiscard]] const std::string& queue() const {
    return inbound_queue.empty() ? link.transmission_queue : inbound_queue;
  }
  [[nodiscard]] const Siding& siding() const { return siding_; }
  // For either thread.
  [[nodiscard]] Progress progress() const;
  void update(const std::function<void(Progress&)>& change);

  // For the flow's thread. Runs the work on the broker's, and returns once what it did is stored.
  [[nodiscard]] Status ask(const std::function<Status(Siding&)>& work);
  // Likewise. These end early if the flow is stopped, and the second if there may be something to send.
  void pause(broker::Duration time);
  void await_work(broker::Duration time);

 private:
  void run(const std::stop_token& stop);
  [[nodiscard]] Result<std::unique_ptr<client::Connection>> connect() const;
  void raise(bool& flag);

  broker::Broker& broker_;
  const Post post_;
  Siding siding_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Progress progress_;
  bool has_work_ = false;
  std::stop_token stop_;
  broker::Lifeline lifeline_;
  std::jthread thread_;  // Last, so that it ends first, and no task that it posted runs after it.
};

}  // namespace psgate::gateway::link
