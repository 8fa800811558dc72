// A subscription as the broker holds it, by the million.
#pragma once

#include "broker/pubsub/pattern_index.hpp"
#include "broker/selector/subscription_filter.hpp"

namespace psgate::broker {

[[nodiscard]] inline Pattern pattern_of(const SubscriptionParticulars& subscription) {
  return {subscription.topic_string, subscription.wildcards, static_cast<std::size_t>(subscription.prefix_size)};
}

// As its command gave it, without the prefix of a stream or a subscription point.
[[nodiscard]] inline std::string_view registered_topic(const SubscriptionParticulars& subscription) {
  const std::string_view whole = subscription.topic_string;
  return whole.substr(std::min(whole.size(), static_cast<std::size_t>(subscription.prefix_size)));
}

struct CompiledTerms : SubscriptionTerms {
  std::shared_ptr<const Style> style;                // For deliveries, which must not keep the rest alive.
  std::shared_ptr<const SubscriptionFilter> filter;  // Null if it takes everything.
};

struct Subscription : SubscriptionParticulars {
  std::uint16_t plain_size = 0;  // The bytes before its first wildcard; the greatest number if it has none.
  Shared<CompiledTerms> terms;
  SessionId session = 0;     // Of the application that has it open, if any.
  WallTime resumed{};        // When it was last made or opened, since the start.
  std::uint64_t serial = 0;  // Rises with each that is made or altered.
  // Since the start, backed out or not.
  mutable std::int64_t deliveries = 0;
  mutable WallTime last_delivery{};

  // A copy of it all.
  [[nodiscard]] SubscriptionDefinition definition() const { return {*terms, *this}; }
  [[nodiscard]] Pattern pattern() const { return pattern_of(*this); }
  [[nodiscard]] Address destination() const { return {terms->destination, terms->destination_q_mgr}; }
};

}  // namespace psgate::broker
