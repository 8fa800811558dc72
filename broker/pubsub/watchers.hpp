// The V6 subscriptions that may get what the broker publishes about itself, under MQ/.
#pragma once

#include <map>

#include "broker/pubsub/pattern_index.hpp"

namespace psgate::broker {

inline constexpr std::string_view reserved_topics = "MQ/";

// As its command gave it, without the prefix of a stream or a subscription point.
[[nodiscard]] inline std::string_view registered_topic(const SubscriptionDefinition& definition) {
  const std::string_view whole = definition.topic_string;
  return whole.substr(std::min(whole.size(), static_cast<std::size_t>(definition.prefix_size)));
}

// Such a subscription is kept out of the topic tree, so that no application can publish to it.
[[nodiscard]] inline bool watches_only(const SubscriptionDefinition& definition) {
  return !definition.stream.empty() && registered_topic(definition).starts_with(reserved_topics);
}

[[nodiscard]] inline bool is_watcher(const SubscriptionDefinition& definition) {
  return watches_only(definition) || definition.stream == names::admin_stream;
}

class Watchers {
 public:
  void add(const SubscriptionDefinition& watcher) {
    Stream& stream = by_stream_[watcher.stream];
    stream.patterns.insert({registered_topic(watcher), watcher.wildcards}, watcher.number);
    ++stream.count;
  }

  void remove(const SubscriptionDefinition& watcher) {
    const auto stream = by_stream_.find(watcher.stream);
    stream->second.patterns.erase({registered_topic(watcher), watcher.wildcards}, watcher.number);
    if (--stream->second.count == 0) by_stream_.erase(stream);
  }

  [[nodiscard]] bool any_on(std::string_view stream) const { return by_stream_.contains(stream); }

  // The numbers of those whose pattern matches a topic of the stream.
  [[nodiscard]] std::vector<std::uint64_t> matching(std::string_view stream, std::string_view topic) const {
    std::vector<std::uint64_t> numbers;
    if (const auto found = by_stream_.find(stream); found != by_stream_.end())
      found->second.patterns.match(topic, numbers);
    return numbers;
  }

 private:
  struct Stream {
    PatternIndex patterns;
    std::size_t count = 0;
  };

  std::map<std::string, Stream, std::less<>> by_stream_;
};

}  // namespace psgate::broker
