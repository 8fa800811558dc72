#include "gateway/pubsub/briefing.hpp"

#include <algorithm>

namespace psgate::gateway {

Briefing::Briefing(const broker::Broker& broker, const std::vector<const broker::Subscription*>& subscriptions,
                   std::optional<std::string> only)
    : broker_(broker), only_(std::move(only)) {
  std::optional<std::string> shared_start;
  for (const broker::Subscription* subscription : subscriptions) {
    const broker::Pattern pattern{broker::registered_topic(subscription->definition), broker::Wildcards::characters};
    subscribed_.insert(pattern, subscription->definition.number);
    const std::string start = pattern.start().text;
    if (!shared_start) shared_start = start;
    shared_start->erase(std::ranges::mismatch(*shared_start, start).in1, shared_start->end());
  }
  if (only_) {
    const broker::Pattern pattern{*only_, broker::Wildcards::characters};
    only_filter_.emplace(pattern);
    shared_start = pattern.start().text;
  }
  if (!subscriptions.empty()) plan(subscriptions.front()->definition.stream, *shared_start);
}

void Briefing::plan(const std::string& stream, std::string_view start) {
  if (stream == broker::names::admin_stream) {
    singles_ = {{stream, Metatopic::View::stream_support}, {stream, Metatopic::View::parent}};
  }
  for (const broker::Role role : {broker::Role::publisher, broker::Role::subscriber}) {
    for (const Metatopic::View view : Metatopic::of_a_stream) singles_.push_back({stream, view, role});
    for (const Metatopic::View view : Metatopic::of_a_topic) {
      Metatopic whole{stream, view, role};
      const std::string base = whole.name(broker_) + '/';
      if (!start.starts_with(base) && !base.starts_with(start)) continue;
      ranges_.push_back({std::move(whole), std::string(start.substr(std::min(start.size(), base.size())))});
    }
  }
}

std::optional<Metatopic> Briefing::next() {
  if (!singles_.empty()) {
    Metatopic single = std::move(singles_.front());
    singles_.pop_front();
    return single;
  }
  for (; !ranges_.empty(); ranges_.pop_front()) {
    auto& [last, start] = ranges_.front();
    const broker::Roll& roll = roll_of(broker_, last.role);
    const auto topic =
        last.topic.empty() ? roll.topic_from(last.stream, start) : roll.topic_after(last.stream, last.topic);
    if (!topic || !topic->starts_with(start)) continue;
    last.topic = *topic;
    return last;
  }
  return std::nullopt;
}

const broker::Subscription* Briefing::taker_of(const std::string& name) const {
  if (only_ && !(may_reach(*only_, name) && only_filter_->matches(name))) return nullptr;
  std::vector<broker::PatternIndex::Key> numbers;
  subscribed_.match(name, numbers);
  std::ranges::sort(numbers);
  for (const std::uint64_t number : numbers) {
    const broker::Subscription* one = broker_.subscriptions().find(number);
    if (one != nullptr && may_reach(broker::registered_topic(one->definition), name)) return one;
  }
  return nullptr;
}

// By steps and not by the clock, so that a short briefing always precedes the response to its command.
Status Briefing::work(broker::Transaction& transaction) {
  constexpr std::size_t steps_in_a_turn = 1000, bytes_in_a_step = 256;
  for (std::size_t steps = 0; steps < steps_in_a_turn;) {
    const std::optional<Metatopic> metatopic = next();
    if (!metatopic) break;
    steps += 1 + metatopic->topic.size() / bytes_in_a_step;
    const broker::Subscription* taker = taker_of(metatopic->name(broker_));
    if (taker == nullptr || !metatopic->exists(broker_)) continue;
    Notice notice = notice_of(broker_, *metatopic);
    steps += notice.cost();
    PSGATE_CHECK(send_notice(transaction, std::move(notice), {taker}, true));
    ++sent_;
  }
  return {};
}

}  // namespace psgate::gateway
