// Judges whether a group of changes should wait a moment for callers who are about to join it.
#pragma once

#include <algorithm>

#include "broker/scheduler.hpp"

namespace psgate::broker {

// Callers who commit in a loop fall into two parties, each of which waits for the other's sync and then for its own.
// If the next group waits for those whom the last one answered, they all share one. A wait that is in vain makes the
// next attempts rarer, so callers who keep no such rhythm lose next to nothing.
class Regulars {
 public:
  void note_caller(bool of_open_group) { ++(of_open_group ? open_ : sent_); }

  void note_synced(SteadyTime now, SteadyTime::duration took) {
    constexpr std::size_t crowd = 16;  // So many keep the thread busy during a sync, which a wait would stop.
    expected_ = groups_to_skip_ == 0 && sent_ + open_ <= crowd ? sent_ + open_ : 0;
    constexpr std::chrono::milliseconds stall(20);  // It says nothing of the next sync, or of who keeps in step.
    deadline_ = took < stall ? now + took / 2 : now;
    if (groups_to_skip_ > 0) --groups_to_skip_;
  }

  // Until when the open group should wait, if it should.
  [[nodiscard]] std::optional<SteadyTime> awaited_until(SteadyTime now) const {
    return open_ > 0 && open_ < expected_ && now < deadline_ ? std::optional(deadline_) : std::nullopt;
  }

  // The open group waits. False if it has been doing so.
  bool start_waiting() { return !std::exchange(is_waiting_, true); }
  [[nodiscard]] bool have_all_come(SteadyTime now) const { return is_waiting_ && !awaited_until(now); }

  void note_sent() {
    constexpr int rarest = 64;
    if (std::exchange(is_waiting_, false))
      groups_to_skip_ = backoff_ = open_ >= expected_ ? 0 : std::min(2 * backoff_ + 1, rarest);
    sent_ = std::exchange(open_, 0);
  }

 private:
  std::size_t open_ = 0, sent_ = 0, expected_ = 0;  // Callers.
  SteadyTime deadline_;
  int backoff_ = 0, groups_to_skip_ = 0;
  bool is_waiting_ = false;
};

}  // namespace psgate::broker
