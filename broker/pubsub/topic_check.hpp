#pragma once

#include <algorithm>

#include "broker/limits.hpp"
#include "broker/objects/definitions.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

[[nodiscard]] inline Status check_topic_levels(std::string_view topic) {
  const auto levels = static_cast<std::size_t>(std::ranges::count(topic, '/')) + 1;
  if (levels <= most_topic_levels) return {};
  return fail(Reason::topic_string_error, "a topic string has at most {} levels, not {}", most_topic_levels, levels);
}

// What publishing and subscribing both ask of a topic string.
[[nodiscard]] inline Status check_topic_usable(const QueueManagerDefinition& q_mgr, std::string_view topic) {
  if (q_mgr.pubsub_mode == PubSubMode::disabled) {
    return fail(Reason::pubsub_inhibited, "the queue manager has PSMODE(DISABLED)");
  }
  if (topic.empty() || topic.size() > longest_text) {
    return fail(Reason::topic_string_error, "a topic string has 1 to {} bytes, not {}", longest_text, topic.size());
  }
  return check_topic_levels(topic);
}

}  // namespace psgate::broker
