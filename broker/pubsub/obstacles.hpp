// Why a subscription whose pattern matches may still not get a publication.
#pragma once

#include "broker/pubsub/subscriptions.hpp"
#include "broker/pubsub/topics.hpp"

namespace psgate::broker {

// A publication on one topic, as subscriptions judge it.
struct PublicationFacts {
  std::string_view stream;
  std::size_t blocked_before;
  WallTime now;
  PropertyLookup properties;
  esql::Reading& content;
  const Topics* tree_if_remote = nullptr;  // Set if it was published on another gateway, or on NATS.
};

// What can keep a publication from a subscription whose pattern matches.
enum class Obstacle { none, on_request, level, expired, wildcard_blocked, stream, scope, selector };
// Those that hold for a retained publication too. These fail if a filter on content cannot judge the publication.
[[nodiscard]] Result<Obstacle> obstacle_to(const Subscription& subscription, const PublicationFacts& facts);
[[nodiscard]] Result<Obstacle> obstacle_to_new(const Subscription& subscription, const PublicationFacts& facts,
                                               std::int32_t pub_level);

// A put with no command, and a subscription with no stream, go with every stream.
[[nodiscard]] inline bool same_stream(std::string_view one, std::string_view other) {
  return one.empty() || other.empty() || one == other;
}

}  // namespace psgate::broker
