// Topics as NATS subjects. docs/nats.md has the escape.
#pragma once

#include <optional>
#include <set>

#include "broker/pubsub/pattern_index.hpp"

namespace psgate::gateway::nats {

// No cluster has this name, since MQ's names have no hyphen.
inline constexpr std::string_view own_subjects = "psgate-bus";

// One token for any text, and back. Nothing but what escape() writes can be unescaped.
[[nodiscard]] std::string escape(std::string_view level);
[[nodiscard]] std::optional<std::string> unescape(std::string_view token);

struct ClusterTopic {
  std::string cluster, topic;

  friend bool operator==(const ClusterTopic&, const ClusterTopic&) = default;
};
[[nodiscard]] std::string plain_subject(const ClusterTopic& topic);
[[nodiscard]] std::optional<ClusterTopic> topic_of(std::string_view plain_subject);

// A topic's first levels, as tokens: all of them unless they are many or long.
struct Path {
  std::vector<std::string> tokens;
  bool and_below = false;

  [[nodiscard]] static Path of_topic(std::string_view topic);
  // All that the pattern matches is on this path.
  [[nodiscard]] static Path of_pattern(const broker::Pattern& pattern);
  // Becomes the part that both have in common.
  void meet(const Path& other);
  friend auto operator<=>(const Path&, const Path&) = default;
};

// Where gateways send a batch whose topics are all on or below the path.
[[nodiscard]] std::string batch_subject(const Path& path);
// What the stream of publications captures: every batch, and every plain subject of the clusters.
[[nodiscard]] std::vector<std::string> stream_subjects(const std::set<std::string>& clusters);

// Filters, none overlapping another, for every batch and every plain subject of the clusters that has a wanted topic.
// They are widened until they are few.
[[nodiscard]] std::vector<std::string> filters_for(const std::set<Path>& wanted, const std::set<std::string>& clusters);
// Whether the filters pass all that the subject, which may be a filter itself, does.
[[nodiscard]] bool covers(const std::vector<std::string>& filters, std::string_view subject);

}  // namespace psgate::gateway::nats
