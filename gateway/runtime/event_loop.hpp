// The thread that owns the broker: Asio's loop, driving the broker's scheduler by the real clock.
#pragma once

#include <memory>

#include "broker/scheduler.hpp"

namespace boost::asio {
class io_context;
}

namespace psgate::gateway {

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  [[nodiscard]] broker::Scheduler& scheduler();
  [[nodiscard]] boost::asio::io_context& io();

  // The one function that other threads may call.
  void post(broker::Task task);
  // Runs `work` on a thread for slow things, and then `done` on this one.
  void offload(broker::Task work, broker::Task done);
  // Calls back at each SIGINT, SIGTERM and SIGHUP.
  void on_signal(std::function<void(int)> handler);
  // Passes on whatever a task throws.
  void run_until(const std::function<bool()>& done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace psgate::gateway
