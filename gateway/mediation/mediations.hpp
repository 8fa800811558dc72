// Runs the mediations that the catalog holds. Only a gateway that is serving has one of these.
#pragma once

#include <deque>

#include "broker/broker.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::mediation {

class Runner;
struct Services;

// From `blocked` on, somebody must act.
enum class State { stopped, running, retrying, blocked, held };
enum class Resolution { retry = 1, skip = 2 };

struct Counts {
  std::uint64_t passed = 0, dropped = 0, failed = 0;  // Each message that has left the source is one of these.
  std::uint64_t retries = 0;
};

struct MediationStatus {
  std::string name;
  State state = State::stopped;
  std::string queue;
  std::size_t backlog = 0, in_hand = 0;
  Counts counts;  // Since the gateway started.
  std::string last_error;
};

class Mediations {
 public:
  Mediations(broker::Broker& broker, Offload offload, const Services& services);
  // What they have in hand stays on its queue.
  ~Mediations();

  [[nodiscard]] std::vector<MediationStatus> status() const;
  // For the messages that it holds. False if there are none.
  [[nodiscard]] bool resolve(const std::string& name, Resolution resolution);

 private:
  void follow_catalog();
  void offload_next();

  broker::Broker& broker_;
  // They use one worker at a time, so that they keep no password and no conversion for a getter waiting.
  const Offload offload_, in_turn_;
  std::deque<std::pair<broker::Task, broker::Task>> slow_work_;
  const std::unique_ptr<const Services> services_;
  std::map<std::string, std::unique_ptr<Runner>> runners_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::mediation
