// Counts since the start. Work that was then backed out is included.
#pragma once

#include "broker/queues/activity.hpp"

namespace psgate::broker {

struct Statistics {
  std::uint64_t publications = 0, unmatched = 0, deliveries = 0, dead_letters = 0;
  std::uint64_t bodies_read = 0, unjudged = 0;  // For filters on content, and the times that one could not decide.
  std::uint64_t expired = 0, purges = 0, purged = 0;
  Traffic delivered;
  std::uint64_t set_aside = 0;  // Messages and retained publications that were found damaged.
};

}  // namespace psgate::broker
