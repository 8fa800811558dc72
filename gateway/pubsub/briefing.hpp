// Sends the present state of the metatopics to one subscriber, which is new or has asked for it.
#pragma once

#include <deque>

#include "gateway/pubsub/metatopic.hpp"

namespace psgate::gateway {

class Briefing {
 public:
  // The subscriptions are watchers on one stream. `only` is a pattern that narrows what they would get.
  Briefing(const broker::Broker& broker, const std::vector<const broker::Subscription*>& subscriptions,
           std::optional<std::string> only);

  // Does a turn's worth.
  [[nodiscard]] Status work(broker::Transaction& transaction);
  [[nodiscard]] bool is_done() const { return is_in_vain() || (singles_.empty() && ranges_.empty()); }
  [[nodiscard]] std::size_t sent() const { return sent_; }

 private:
  // A view of each registered topic that starts so. The metatopic is the last one that was reached.
  struct Range {
    Metatopic metatopic;
    std::string start;
  };

  // Other commands wait for a briefing, so it ends when its queue is taking no more.
  [[nodiscard]] bool is_in_vain() const { return missed_in_a_row_ >= 100; }
  void plan(const std::string& stream, const std::vector<broker::Pattern>& wanted);
  [[nodiscard]] std::optional<Metatopic> next();
  [[nodiscard]] const broker::Subscription* taker_of(const std::string& name) const;

  const broker::Broker& broker_;
  broker::PatternIndex subscribed_;
  std::optional<std::string> only_;
  std::optional<broker::TopicFilter> only_filter_;
  std::deque<Metatopic> singles_;
  std::deque<Range> ranges_;
  std::size_t sent_ = 0, missed_in_a_row_ = 0;
};

}  // namespace psgate::gateway
