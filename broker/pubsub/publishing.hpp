// From a publication to an entry on each subscriber's queue.
#pragma once

#include "broker/pubsub/subscriptions.hpp"
#include "broker/pubsub/topics.hpp"

namespace psgate::broker {

struct PublishOptions {
  bool retain = false;
  bool suppress_reply_to = false;
  bool local = false;  // It is not for other queue managers.
  // Picks out the publisher's own subscriptions, if they are not to get it.
  std::function<bool(const Subscription&)> is_own;
};

struct Publication {
  Entry entry;                      // Its PubLevel is in its provenance.
  std::vector<std::string> topics;  // Whole and plain.
  std::string stream;               // The queue that took the Publish command; empty if there was no command.
  PublishOptions options;
};

// A publication on one topic, as subscriptions judge it.
struct Occasion {
  std::string_view stream;
  std::size_t blocked_before;
  WallTime now;
  PropertyLookup properties;
  const Topics* tree_if_remote = nullptr;  // Set if it was published on another gateway, or on NATS.
};

// What can keep a publication from a subscription whose pattern matches.
enum class Obstacle { none, on_request, level, expired, wildcard_blocked, stream, scope, selector };
// Those that hold for a retained publication too.
[[nodiscard]] Obstacle obstacle_to(const Subscription& subscription, const Occasion& occasion);
[[nodiscard]] Obstacle obstacle_to_new(const Subscription& subscription, const Occasion& occasion,
                                       std::int32_t pub_level);

// Each returns the number of subscribers or publications that matched, and leaves nothing in the unit if it fails.
[[nodiscard]] Result<std::size_t> publish(UnitOfWork& unit, Publication publication);
// Sends each retained publication, or each that matches `only`, to the first of the subscriptions that takes it.
[[nodiscard]] Result<std::size_t> send_retained(UnitOfWork& unit, const std::vector<const Subscription*>& subscriptions,
                                                const std::optional<Pattern>& only = {});
// Those of other streams stay, unless `stream` is empty.
[[nodiscard]] Status delete_retained(UnitOfWork& unit, const Pattern& pattern, std::string_view stream,
                                     bool local = false);
// Unless it is `local`, other gateways forget theirs too.
[[nodiscard]] Status forget_retained(UnitOfWork& unit, const Entry& retained, bool local);

}  // namespace psgate::broker
