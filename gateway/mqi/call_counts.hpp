// The MQI calls of all applications since the start. A failed call is counted only as failed.
#pragma once

#include "broker/queues/activity.hpp"

namespace psgate::gateway {

struct CallCounts {
  // By MQOT_*, with 0 for a type that is not known.
  using ByType = std::array<std::uint64_t, 13>;
  struct OnObjects {
    ByType done{}, failed{};
  };
  struct Puts {
    broker::Traffic all;
    broker::Pair put1s{};  // Of those.
    std::uint64_t failed = 0, failed_put1s = 0;
  };
  enum Subscribing { created, altered, resumed };
  enum Unsubscribing { kept, removed };
  struct Subscriptions {
    std::array<std::uint64_t, 3> opened{};
    std::array<std::uint64_t, 2> closed{};
  };

  std::uint64_t connects = 0, failed_connects = 0, disconnects = 0, broken = 0;  // The last ended with no MQDISC.
  // The most at once. Statistics messages and the resource topics each lower their own as an interval ends.
  std::size_t peak_for_statistics = 0, peak_for_topics = 0;
  OnObjects opens, closes, inquiries, sets;
  Puts to_queues, to_topics;
  broker::Traffic got, browsed;
  std::uint64_t failed_gets = 0, failed_browses = 0;
  std::uint64_t commits = 0, failed_commits = 0, backouts = 0, status_calls = 0;
  Subscriptions durable, non_durable;
  std::uint64_t failed_subscribes = 0, failed_unsubscribes = 0, requests = 0, failed_requests = 0;
};

}  // namespace psgate::gateway
