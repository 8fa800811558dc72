#pragma once

#include "broker/scheduler.hpp"

namespace psgate::tests {

// Stands still until it is advanced.
class FakeClock : public broker::Clock {
 public:
  static constexpr broker::WallTime start = std::chrono::sys_days(std::chrono::year(2026) / 4 / 1);

  [[nodiscard]] broker::WallTime wall() const override { return start + elapsed_ + set_by_; }
  [[nodiscard]] broker::SteadyTime steady() const override { return broker::SteadyTime(elapsed_); }

  void advance(broker::Duration time) { elapsed_ += time; }
  // As an operator does: the steady clock stays.
  void set_wall_by(broker::Duration time) { set_by_ += time; }

 private:
  broker::Duration elapsed_{0}, set_by_{0};
};

}  // namespace psgate::tests
