// What has been done with a queue since the gateway started. Monitoring keeps its own earlier copy to get an interval.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "broker/scheduler.hpp"

namespace psgate::broker {

// The first of a pair is for non-persistent messages, and the second for persistent ones.
struct Pair : std::array<std::uint64_t, 2> {
  [[nodiscard]] std::uint64_t& of(bool persistent) { return (*this)[persistent ? 1 : 0]; }
  [[nodiscard]] std::uint64_t sum() const { return front() + back(); }
};

struct Traffic {
  Pair messages{}, bytes{};

  void add(bool persistent, std::size_t size) { ++messages.of(persistent), bytes.of(persistent) += size; }
  void take_back(bool persistent, std::size_t size) { --messages.of(persistent), bytes.of(persistent) -= size; }
  friend bool operator==(const Traffic&, const Traffic&) = default;
};

// Puts and gets are counted as they are made, by whomever, and stay counted if they are backed out.
struct QueueCounts {
  Traffic put, got, browsed;
  Pair put1s{};               // Of those that were put.
  Pair timed{}, waited_ms{};  // Committed gets, and how long their messages had been on the queue.
  std::uint64_t backed_out_puts = 0, backed_out_gets = 0, expired = 0;
  std::uint64_t purges = 0, purged = 0;  // CLEAR QLOCAL, and the messages that it removed.
  // Of MQI calls alone.
  std::uint64_t opens = 0, closes = 0, inquiries = 0, sets = 0;
  std::uint64_t failed_puts = 0, failed_put1s = 0, failed_gets = 0, failed_browses = 0;
  std::uint64_t empty_gets = 0, empty_browses = 0;  // Of those that failed.

  friend bool operator==(const QueueCounts&, const QueueCounts&) = default;
};

// Never below zero, since a put that was counted before may have been taken back since.
[[nodiscard]] constexpr std::uint64_t rise(std::uint64_t from, std::uint64_t to) { return to > from ? to - from : 0; }

class QueueActivity {
 public:
  // What Reset Queue Statistics and performance events report.
  struct SinceReset {
    WallTime start;
    std::uint64_t high_depth = 0, puts = 0, gets = 0;
  };
  struct DepthRange {
    std::uint32_t least = 0, greatest = 0;
  };
  // What a statistics message needs of the time since the last.
  struct Interval {
    QueueCounts before;
    DepthRange depth;
  };
  // Moving averages in microseconds, over the last few gets and over many.
  struct QueueTime {
    std::int64_t recent = 0, longer = 0;
  };

  explicit QueueActivity(WallTime now) : reset_(now) {}

  // A queue that was never used holds no counts.
  [[nodiscard]] bool is_used() const { return used_ != nullptr; }
  [[nodiscard]] const QueueCounts& counts() const;
  [[nodiscard]] QueueCounts& count() { return used().counts; }
  [[nodiscard]] std::optional<QueueTime> queue_time() const;

  // After the depth has changed.
  void note_depth(std::size_t depth);
  void note_wait(bool persistent, Duration waited);

  [[nodiscard]] SinceReset since_reset(std::size_t depth) const;
  void reset(WallTime now, std::size_t depth);
  // Ends one, and begins the next.
  Interval take_interval(std::size_t depth);

 private:
  struct Used {
    QueueCounts counts;
    QueueTime queue_time;
    std::uint64_t puts_at_reset = 0, gets_at_reset = 0;
    std::unique_ptr<QueueCounts> at_interval;
  };

  Used& used() { return used_ ? *used_ : *(used_ = std::make_unique<Used>()); }

  std::unique_ptr<Used> used_;
  WallTime reset_;
  std::uint32_t high_depth_ = 0;
  DepthRange range_;
};

}  // namespace psgate::broker
