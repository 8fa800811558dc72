// The V6 subscriptions that may get what the broker publishes about itself, under MQ/.
#pragma once

#include <map>

#include "broker/pubsub/subscription.hpp"

namespace psgate::broker {

inline constexpr std::string_view reserved_topics = "MQ/";

// Such a subscription is kept out of the topic tree, so that no application can publish to it.
[[nodiscard]] inline bool watches_only(const Subscription& subscription) {
  return !subscription.terms->stream.empty() && registered_topic(subscription).starts_with(reserved_topics);
}

[[nodiscard]] inline bool is_watcher(const Subscription& subscription) {
  return watches_only(subscription) || subscription.terms->stream == names::admin_stream;
}

class Watchers {
 public:
  void add(const Subscription& watcher) {
    Stream& stream = by_stream_[watcher.terms->stream];
    stream.patterns.insert({registered_topic(watcher), watcher.wildcards}, watcher.number);
    ++stream.count;
  }

  void remove(const Subscription& watcher) {
    const auto stream = by_stream_.find(watcher.terms->stream);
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
