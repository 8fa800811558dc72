#include "gateway/monitoring/queue_round.hpp"

namespace psgate::gateway::monitoring {

void QueueRound::start(std::vector<std::string> names, Visit visit, broker::Task done) {
  names_ = std::move(names);
  next_ = 0;
  visit_ = std::move(visit);
  done_ = std::move(done);
  take_turn();
}

void QueueRound::finish() {
  while (is_under_way()) take_turn();
}

void QueueRound::take_turn() {
  pause_.cancel();
  for (broker::Turn turn(broker_.scheduler()); next_ < names_.size();) {
    const broker::QueueView queue = broker_.catalog().queue(names_[next_++]);
    if (queue && queue->definition().type == broker::QueueType::local) visit_(*queue);
    if (turn.is_over()) return pause_.start({}, [this] { take_turn(); });
  }
  names_ = std::vector<std::string>();
  std::exchange(done_, nullptr)();
}

}  // namespace psgate::gateway::monitoring
