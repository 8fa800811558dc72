// The applications that use the gateway while it is being killed.
#pragma once

#include <functional>

#include "tests/crash/coordinator.hpp"
#include "tests/crash/dice.hpp"

namespace psgate::tests::crash {

struct Application {
  // Does one unit of work. It is called again and again, on a thread and a connection of its own.
  std::function<Status(Client&)> work;
  gateway::client::Level level = gateway::client::Level::v6;
};

// The MQSC for the queues.
[[nodiscard]] std::string definitions();
// Makes the durable subscriptions. It may be repeated if it is cut off.
[[nodiscard]] Status subscribe(Client& client);

// Chooses who runs in each round. Readers take rests, so that backlogs build.
class Workload {
 public:
  Workload(Dice dice, bool uses_xa) : dice_(dice), uses_xa_(uses_xa) {}

  // Prepares an XA branch, which nobody finishes in the next round, however the threads are timed.
  [[nodiscard]] Status leave_prepared(Client& client);
  [[nodiscard]] std::vector<Application> next_round(std::ptrdiff_t backlog);
  // Waits for the commands that are still queued, and then empties every queue. The gateway must be newly started.
  [[nodiscard]] Status drain(Client& client);

 private:
  [[nodiscard]] bool rests(const std::string& queue);

  Dice dice_;
  bool uses_xa_, coordinator_is_away_ = false;
  Coordinator coordinator_;
  std::map<std::string, std::size_t> rounds_of_rest_;
};

}  // namespace psgate::tests::crash
