// Time and deferred work on the broker's thread. The host supplies the clock and calls run().
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace psgate::broker {

using Task = std::function<void()>;
using Duration = std::chrono::milliseconds;
using WallTime = std::chrono::sys_time<Duration>;  // For what must hold across a restart, such as expiry.
using SteadyTime = std::chrono::steady_clock::time_point;

inline constexpr WallTime never = WallTime::max();

class Clock {
 public:
  virtual ~Clock() = default;
  [[nodiscard]] virtual WallTime wall() const = 0;
  [[nodiscard]] virtual SteadyTime steady() const = 0;
};

class Timer;

class Scheduler {
 public:
  // `on_work` says that run() has something to do sooner than it last returned.
  Scheduler(const Clock& clock, Task on_work) : clock_(clock), on_work_(std::move(on_work)) {}

  [[nodiscard]] WallTime now() const { return clock_.wall(); }
  [[nodiscard]] SteadyTime steady_now() const { return clock_.steady(); }

  // Runs the task after the present one, and after those already waiting.
  void soon(Task task);

  // Runs what is due, and returns when to be called again.
  std::optional<SteadyTime> run();

 private:
  friend class Timer;
  using Timers = std::multimap<SteadyTime, Timer*>;

  void wake_by(SteadyTime time);

  const Clock& clock_;
  Task on_work_;
  Timers timers_;
  std::vector<Task> ready_;  // Destroyed first, since a task may own a Timer.
  std::vector<Task> spare_;  // Empty. It keeps the room of the last turn's.
  SteadyTime next_run_ = SteadyTime::max();
};

// How much of a long job one task may do before the others have their turn.
class Turn {
 public:
  explicit Turn(const Scheduler& scheduler, int steps = 500)
      : scheduler_(scheduler), end_(scheduler.steady_now() + std::chrono::milliseconds(4)), steps_left_(steps) {}

  // To be asked after each step, so that every turn makes progress.
  [[nodiscard]] bool is_over() { return --steps_left_ <= 0 || scheduler_.steady_now() >= end_; }

 private:
  const Scheduler& scheduler_;
  SteadyTime end_;
  int steps_left_;
};

// Cancelled when destroyed or started again.
class Timer {
 public:
  explicit Timer(Scheduler& scheduler) : scheduler_(scheduler) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() { cancel(); }

  void start(Duration delay, Task task);
  void start_at(SteadyTime time, Task task);
  void cancel() {
    if (place_) stop();
  }
  [[nodiscard]] bool running() const { return place_.has_value(); }

 private:
  friend class Scheduler;

  Task stop();

  Scheduler& scheduler_;
  Task task_;
  std::optional<Scheduler::Timers::iterator> place_;
  Scheduler::Timers::node_type node_;  // Kept from one start to the next.
};

// A member that turns its owner's callbacks into no-ops once the owner is gone.
class Lifeline {
 public:
  Lifeline() = default;
  Lifeline(const Lifeline&) = delete;
  Lifeline& operator=(const Lifeline&) = delete;

  template <class Callback>
  [[nodiscard]] auto guard(Callback callback) const {
    return [owner = std::weak_ptr(alive_), callback = std::move(callback)]<class... Args>(Args&&... args) mutable {
      if (!owner.expired()) callback(std::forward<Args>(args)...);
    };
  }

  // Expires when the owner is destroyed.
  [[nodiscard]] std::weak_ptr<bool> watch() const { return alive_; }

 private:
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace psgate::broker
