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
  while (!timers_.empty() && timers_.begin()->first.first <= now) timers_.extract(timers_.begin()).mapped()();
  // What these tasks add waits for the next turn, so that the host gets to serve its sockets.
  for (const Task& task : std::exchange(ready_, {})) task();

  next_run_ = !ready_.empty() ? now : timers_.empty() ? SteadyTime::max() : timers_.begin()->first.first;
  return next_run_ == SteadyTime::max() ? std::nullopt : std::optional(next_run_);
}

void Scheduler::wake_by(SteadyTime time) {
  if (time >= next_run_) return;
  next_run_ = SteadyTime::min();
  on_work_();
}

void Timer::start(Duration delay, Task task) {
  constexpr Duration longest = std::chrono::years(100);  // The steady clock counts nanoseconds in 64 bits.
  cancel();
  key_ = Scheduler::Key{scheduler_.clock_.steady() + std::min(delay, longest), ++scheduler_.timers_started_};
  scheduler_.timers_.emplace(*key_, std::move(task));
  scheduler_.wake_by(key_->first);
}

}  // namespace psgate::broker
