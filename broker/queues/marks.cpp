#include "broker/queues/marks.hpp"

#include <algorithm>

namespace psgate::broker {

void Marks::set(std::uint64_t entry, Owner owner) {
  marked_at_[{entry, owner}] = scheduler_.steady_now();
  if (owner == everyone && !sweep_.running()) sweep_later();
}

bool Marks::clear(std::uint64_t entry, Owner owner) {
  if (marked_at_.erase({entry, owner}) == 0) return false;
  on_unmark_();
  return true;
}

void Marks::forget_entry(std::uint64_t entry) {
  marked_at_.erase(marked_at_.lower_bound({entry, 0}), marked_at_.lower_bound({entry + 1, 0}));
}

void Marks::forget_owner(Owner owner) {
  std::erase_if(marked_at_, [&](const auto& mark) { return mark.first.second == owner; });
}

void Marks::sweep_later() {
  const Duration pause(lifetime_ms_ < 0 ? 1000 : std::clamp(lifetime_ms_ / 4, 50, 1000));
  sweep_.start(pause, [this] {
    const auto is_shared = [](const auto& mark) { return mark.first.second == everyone; };
    const SteadyTime stale = lifetime_ms_ < 0 ? SteadyTime::min() : scheduler_.steady_now() - Duration(lifetime_ms_);
    if (std::erase_if(marked_at_, [&](const auto& mark) { return is_shared(mark) && mark.second <= stale; }) > 0) {
      on_unmark_();
    }
    if (std::ranges::any_of(marked_at_, is_shared)) sweep_later();
  });
}

}  // namespace psgate::broker
