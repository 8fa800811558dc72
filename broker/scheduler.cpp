#include "broker/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace psgate::broker {

void Scheduler::soon(Task task) {
  ready_.push_back(std::move(task));
  wake_by(SteadyTime::min());
}

std::optional<SteadyTime> Scheduler::run() {
  next_run_ = SteadyTime::min();
  const SteadyTime now = clock_.steady();
  while (!timers_.empty() && timers_.begin()->first <= now) timers_.begin()->second->stop()();
  // What these tasks add waits for the next turn, so that the host can serve its sockets.
  std::vector<Task> due = std::exchange(ready_, std::move(spare_));
  for (const Task& task : due) task();
  due.clear();
  spare_ = std::move(due);

  next_run_ = !ready_.empty() ? now : timers_.empty() ? SteadyTime::max() : timers_.begin()->first;
  return next_run_ == SteadyTime::max() ? std::nullopt : std::optional(next_run_);
}

void Scheduler::wake_by(SteadyTime time) {
  if (time >= next_run_) return;
  next_run_ = SteadyTime::min();
  on_work_();
}

void Timer::start(Duration delay, Task task) {
  constexpr Duration longest = std::chrono::years(100);  // The steady clock counts nanoseconds in 64 bits.
  start_at(scheduler_.clock_.steady() + std::min(delay, longest), std::move(task));
}

void Timer::start_at(SteadyTime time, Task task) {
  cancel();
  task_ = std::move(task);
  if (node_) node_.key() = time;
  place_ = node_ ? scheduler_.timers_.insert(std::move(node_)) : scheduler_.timers_.emplace(time, this);
  scheduler_.wake_by(time);
}

Task Timer::stop() {
  node_ = scheduler_.timers_.extract(*std::exchange(place_, std::nullopt));
  return std::exchange(task_, nullptr);
}

}  // namespace psgate::broker
