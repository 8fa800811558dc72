// The segments of a channel that has RECORD(YES), without the data of their messages.
#pragma once

#include <deque>

#include "broker/scheduler.hpp"
#include "codec/channel/segment.hpp"

namespace psgate::gateway::network {

class Recording {
 public:
  // When it is full, it keeps how the channel began and what happened last.
  static constexpr std::size_t most_segments = 1000, first_segments = 50;

  struct Item {
    broker::WallTime time;
    bool was_sent = false;
    codec::channel::SegmentType type{};
    std::size_t length = 0;  // On the wire.
    codec::Bytes kept;       // Its header has its own length, so that it is a whole segment.

    // A comment, and a packet as `text2pcap -D` reads it.
    [[nodiscard]] std::string to_string() const;
  };

  void add(const codec::channel::Segment& segment, bool was_sent, broker::WallTime now);
  [[nodiscard]] const std::deque<Item>& items() const { return items_; }

 private:
  std::deque<Item> items_;
};

}  // namespace psgate::gateway::network
