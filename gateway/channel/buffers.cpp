#include "gateway/channel/buffers.hpp"

#include <utility>

namespace psgate::gateway {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t slowest_rate = std::size_t{256} << 10;
// While others wait.
constexpr broker::Duration pressed_grace = 2s, sweep_interval = 250ms;
constexpr std::size_t pressed_rate = std::size_t{1} << 20;

}  // namespace

bool Buffers::Share::reserve(std::size_t bytes, broker::Task retry) {
  if (bytes <= std::max(bytes_, allowance) || buffers_.may_grow(*this)) {
    hold(bytes);
    return true;
  }
  join_line();
  if (!is_waiting()) ++buffers_.waiting_;
  retries_.push_back(std::move(retry));
  if (!buffers_.sweep_.running()) buffers_.sweep_.start(sweep_interval, [&buffers = buffers_] { buffers.sweep(); });
  return false;
}

void Buffers::Share::hold(std::size_t bytes) {
  if (bytes <= allowance) bytes = 0;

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
  if (!awaited_since_) awaited_since_ = buffers_.scheduler_.steady_now();
  // The timer is left running between calls, so that a call does not have to set one.
  if (!deadline_.running()) deadline_.start(buffers_.timeout_, [this] { check_deadline(); });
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

bool Buffers::may_grow(const Share& share) const {
  return in_use_ < limit_ || line_.empty() || line_.begin()->second == &share;
}

void Buffers::wake_soon() {
  if (waiting_ > 0 && !std::exchange(waking_, true)) scheduler_.soon(lifeline_.guard([this] { wake(); }));
}

void Buffers::wake() {
  waking_ = false;
  for (auto next = line_.begin(); next != line_.end() && waiting_ > 0;) {
    const auto [place, share] = *next;
    if (!may_grow(*share)) return;
    if (share->is_waiting()) {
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
    if (share->awaited_since_ && share->time_left(pressed_grace, pressed_rate) <= 0ms) share->on_overdue_();
    next = line_.upper_bound(place);
  }
  wake();
}

}  // namespace psgate::gateway
