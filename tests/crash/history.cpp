#include "tests/crash/history.hpp"

#include <algorithm>

namespace psgate::tests::crash {

MessageId History::next_id(std::uint32_t source) {
  const std::scoped_lock lock(mutex_);
  return {source, ++serials_[source]};
}

void History::record(Unit unit) {
  const std::scoped_lock lock(mutex_);
  if (unit.outcome == Outcome::acknowledged) {
    for (const Copy& put : unit.puts) ++depths_[put.queue];
    for (const Copy& get : unit.gets) --depths_[get.queue];
  }
  units_.push_back(std::move(unit));
  changed_.notify_one();
}

void History::found_empty(const std::string& queue) {
  const std::scoped_lock lock(mutex_);
  depths_.erase(queue);
}

void History::begin_round() {
  const std::scoped_lock lock(mutex_);
  round_starts_.push_back(units_.size());
  client_stopped_ = false;
}

void History::client_stopped() {
  const std::scoped_lock lock(mutex_);
  client_stopped_ = true;
  changed_.notify_one();
}

bool History::await_units(std::size_t count) {
  constexpr std::chrono::seconds patience{60};
  std::unique_lock lock(mutex_);
  const std::size_t wanted = units_.size() + count;
  if (!changed_.wait_for(lock, patience, [&] { return client_stopped_ || units_.size() >= wanted; })) {
    throw std::runtime_error("the gateway has stopped answering");
  }
  return !client_stopped_;
}

std::ptrdiff_t History::backlog() const {
  const std::scoped_lock lock(mutex_);
  std::ptrdiff_t deepest = 0;
  for (const auto& [queue, depth] : depths_) deepest = std::max(deepest, depth);
  return deepest;
}

std::size_t History::round_of(std::size_t unit) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(round_starts_, unit) - round_starts_.begin());
}

}  // namespace psgate::tests::crash
