// The entries of one queue that browsers have marked as seen, each for itself or all together.
#pragma once

#include <cstdint>

#include "broker/scheduler.hpp"

namespace psgate::broker {

class Marks {
 public:
  using Owner = std::uint64_t;
  // Of the browsers that co-operate. Their marks lapse, in case whoever was to get the message has died.
  static constexpr Owner everyone = 0;

  // The lifetime is MARKINT, as it stands at any time.
  Marks(Scheduler& scheduler, const std::int32_t& lifetime_ms, Task on_unmark)
      : scheduler_(scheduler), lifetime_ms_(lifetime_ms), on_unmark_(std::move(on_unmark)), sweep_(scheduler) {}

  // An entry is known by its sequence number.
  void set(std::uint64_t entry, Owner owner);
  // False if there was no such mark.
  bool clear(std::uint64_t entry, Owner owner);
  [[nodiscard]] bool has(std::uint64_t entry, Owner owner) const { return marked_at_.contains({entry, owner}); }

  void forget_entry(std::uint64_t entry);
  void forget_owner(Owner owner);

 private:
  void sweep_later();

  Scheduler& scheduler_;
  const std::int32_t& lifetime_ms_;
  Task on_unmark_;
  std::map<std::pair<std::uint64_t, Owner>, SteadyTime> marked_at_;
  Timer sweep_;
};

}  // namespace psgate::broker
