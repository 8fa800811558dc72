#include "broker/queues/activity.hpp"

#include <algorithm>
#include <utility>

namespace psgate::broker {

const QueueCounts& QueueActivity::counts() const {
  static const QueueCounts none;
  return used_ ? used_->counts : none;
}

std::optional<QueueActivity::QueueTime> QueueActivity::queue_time() const {
  return counts().timed.sum() > 0 ? std::optional(used_->queue_time) : std::nullopt;
}

void QueueActivity::note_depth(std::size_t depth) {
  const auto now = static_cast<std::uint32_t>(depth);
  high_depth_ = std::max(high_depth_, now);
  range_ = {std::min(range_.least, now), std::max(range_.greatest, now)};
}

void QueueActivity::note_wait(bool persistent, Duration waited) {
  constexpr std::int64_t few = 8, many = 256;
  waited = std::max(waited, Duration(0));  // The clock may have been set back.
  QueueCounts& all = count();
  ++all.timed.of(persistent);
  all.waited_ms.of(persistent) += static_cast<std::uint64_t>(waited.count());
  // Until there are so many, each is a plain mean.
  const auto samples = static_cast<std::int64_t>(all.timed.sum());
  const std::int64_t sample = std::chrono::microseconds(waited).count();
  auto& [recent, longer] = used_->queue_time;
  recent += (sample - recent) / std::min(samples, few);
  longer += (sample - longer) / std::min(samples, many);
}

QueueActivity::SinceReset QueueActivity::since_reset(std::size_t depth) const {
  SinceReset since{reset_, std::max<std::uint64_t>(high_depth_, depth)};
  if (!used_) return since;
  since.puts = rise(used_->puts_at_reset, counts().put.messages.sum());
  since.gets = rise(used_->gets_at_reset, counts().got.messages.sum());
  return since;
}

void QueueActivity::reset(WallTime now, std::size_t depth) {
  reset_ = now;
  high_depth_ = static_cast<std::uint32_t>(depth);
  if (!used_) return;
  used_->puts_at_reset = counts().put.messages.sum();
  used_->gets_at_reset = counts().got.messages.sum();
}

QueueActivity::Interval QueueActivity::take_interval(std::size_t depth) {
  note_depth(depth);
  const auto now = static_cast<std::uint32_t>(depth);
  Interval ended{.depth = std::exchange(range_, {now, now})};
  if (!used_) return ended;
  if (!used_->at_interval) used_->at_interval = std::make_unique<QueueCounts>();
  ended.before = std::exchange(*used_->at_interval, used_->counts);
  return ended;
}

}  // namespace psgate::broker
