#include "gateway/channel/buffers.hpp"

#include <algorithm>
#include <utility>

namespace psgate::gateway {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t slowest_rate = std::size_t{256} << 10;
// While others wait.
constexpr broker::Duration pressed_grace = 2s, longest_stall = 5s, sweep_interval = 250ms;
constexpr std::size_t pressed_rate = std::size_t{1} << 20;

}  // namespace

bool Buffers::Share::reserve(std::size_t bytes, broker::Task retry) {
  if (bytes <= std::max(bytes_, allowance) || buffers_.may_grow(*this, bytes)) {
    hold(bytes);
    return true;
  }
  join_line();
  wanted_ = is_waiting() ? std::min(wanted_, bytes) : bytes;
  if (!is_waiting()) ++buffers_.waiting_;
  retries_.push_back(std::move(retry));
  if (!buffers_.sweep_.running()) buffers_.sweep_.start(sweep_interval, [&buffers = buffers_] { buffers.sweep(); });
  return false;
}

void Buffers::Share::hold(std::size_t bytes) {
  if (bytes <= allowance) bytes = 0;
  if (bytes == 0 && place_ == 0) return;
  buffers_.in_use_by_class_.at(class_of(bytes_)) -= bytes_;
  buffers_.in_use_by_class_.at(class_of(bytes)) += bytes;
  buffers_.in_use_ += bytes - std::exchange(bytes_, bytes);
  if (bytes > 0) return join_line();
  if (place_ == 0 || is_waiting()) return;
  buffers_.line_.erase(std::exchange(place_, 0));
  buffers_.wake_soon();
}

void Buffers::Share::release() {
  if (!std::exchange(retries_, {}).empty()) --buffers_.waiting_;
  hold(0);
}

void Buffers::Share::join_line() {
  if (place_ == 0) buffers_.line_.emplace(place_ = ++buffers_.last_place_, this);
}

void Buffers::Share::await_peer(bool awaited) {
  if (!awaited) return awaited_since_.reset();
  if (!awaited_since_) {
    awaited_since_ = buffers_.scheduler_.steady_now();
    stalled_at_ = *awaited_since_ + longest_stall;
  }
  // The timer is left running between calls, so that a call does not have to set one.
  if (!deadline_.running()) deadline_.start(buffers_.timeout_, [this] { check_deadline(); });
}

// Bytes buy time at the slowest rate, so dripping buys next to none. It cannot be saved up.
void Buffers::Share::note_progress(std::size_t bytes) {
  if (!awaited_since_) return;
  const broker::SteadyTime now = buffers_.scheduler_.steady_now();
  const std::chrono::microseconds bought(bytes * 1'000'000 / slowest_rate);
  stalled_at_ = std::min<broker::SteadyTime>(std::max(stalled_at_, now) + bought, now + longest_stall);
}

void Buffers::Share::check_deadline() {
  if (!awaited_since_) return;
  const broker::Duration left = time_left(buffers_.timeout_, slowest_rate);
  left > 0ms ? deadline_.start(std::min(left, buffers_.timeout_), [this] { check_deadline(); }) : on_overdue_();
}

broker::Duration Buffers::Share::time_left(broker::Duration grace, std::size_t bytes_a_second) const {
  const auto spent = std::chrono::floor<broker::Duration>(buffers_.scheduler_.steady_now() - *awaited_since_);
  return grace + broker::Duration(bytes_ * 1000 / bytes_a_second) - spent;
}

std::size_t Buffers::class_of(std::size_t bytes) {
  return static_cast<std::size_t>(std::ranges::lower_bound(modest_sizes, bytes) - modest_sizes.begin());
}

bool Buffers::may_grow(const Share& share, std::size_t bytes) const {
  if (in_use_ < limit_ || line_.empty() || line_.begin()->second == &share) return true;
  const std::size_t size_class = class_of(bytes);
  if (size_class == modest_sizes.size()) return false;
  const std::size_t own = class_of(share.bytes_) == size_class ? share.bytes_ : 0;
  return in_use_by_class_.at(size_class) - own + bytes <= limit_ / 8;
}

void Buffers::wake_soon() {
  if (waiting_ > 0 && !std::exchange(waking_, true)) scheduler_.soon(lifeline_.guard([this] { wake(); }));
}

void Buffers::wake() {
  waking_ = false;
  for (auto next = line_.begin(); next != line_.end() && waiting_ > 0;) {
    const auto [place, share] = *next;
    if (share->is_waiting() && may_grow(*share, share->wanted_)) {
      --waiting_;
      for (const broker::Task& retry : std::exchange(share->retries_, {})) retry();
      share->hold(share->bytes_);  // Leaves the line, if those that waited want nothing after all.
    }
    next = line_.upper_bound(place);
  }
}

void Buffers::sweep() {
  if (waiting_ == 0) return;
  sweep_.start(sweep_interval, [this] { sweep(); });
  for (auto next = line_.begin(); next != line_.end();) {
    const auto [place, share] = *next;
    if (share->awaited_since_ &&
        (share->time_left(pressed_grace, pressed_rate) <= 0ms || share->stalled_at_ <= scheduler_.steady_now())) {
      share->on_overdue_();
    }
    next = line_.upper_bound(place);
  }
  wake();
}

}  // namespace psgate::gateway
