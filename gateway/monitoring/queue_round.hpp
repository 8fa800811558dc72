// Visits the local queues that have these names, a turn at a time. Queues may go meanwhile.
#pragma once

#include "broker/broker.hpp"

namespace psgate::gateway::monitoring {

class QueueRound {
 public:
  using Visit = std::function<void(const broker::Queue&)>;

  explicit QueueRound(broker::Broker& broker) : broker_(broker), pause_(broker.scheduler()) {}

  // The first turn is taken at once. No other round may be under way.
  void start(std::vector<std::string> names, Visit visit, broker::Task done);
  // Takes all the turns that are left.
  void finish();
  [[nodiscard]] bool is_under_way() const { return done_ != nullptr; }

 private:
  void take_turn();

  broker::Broker& broker_;
  broker::Timer pause_;
  std::vector<std::string> names_;
  std::size_t next_ = 0;
  Visit visit_;
  broker::Task done_;
};

}  // namespace psgate::gateway::monitoring
