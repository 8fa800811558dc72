#include "gateway/pubsub/briefing.hpp"

#include <algorithm>

namespace psgate::gateway {

Briefing::Briefing(const broker::Broker& broker, const std::vector<const broker::Subscription*>& subscriptions,
                   std::optional<std::string> only)
    : broker_(broker), only_(std::move(only)) {
  std::vector<broker::Pattern> wanted;
  for (const broker::Subscription* subscription : subscriptions) {
    wanted.push_back({broker::registered_topic(*subscription), broker::Wildcards::characters});
    subscribed_.insert(wanted.back(), subscription->number);
  }
  if (only_) {
    wanted = {broker::Pattern{*only_, broker::Wildcards::characters}};
    only_filter_.emplace(wanted.front());
  }
  if (!subscriptions.empty()) plan(subscriptions.front()->terms->stream, wanted);
}

// Only wildcards make it go through the registered topics.
void Briefing::plan(const std::string& stream, const std::vector<broker::Pattern>& wanted) {
  std::set<std::string> names;
  std::string shared_start = wanted.front().start().text;
  bool has_wildcards = false;
  for (const broker::Pattern& pattern : wanted) {
    auto start = pattern.start();
    shared_start.erase(std::ranges::mismatch(shared_start, start.text).in1, shared_start.end());
    has_wildcards = has_wildcards || !start.is_whole;
    names.insert(std::move(start.text));
  }
  if (stream == broker::names::admin_stream) {
    singles_ = {{stream, Metatopic::View::stream_support}, {stream, Metatopic::View::parent}};
  }
  for (const broker::Role role : {broker::Role::publisher, broker::Role::subscriber}) {
    for (const Metatopic::View view : Metatopic::of_a_stream) singles_.push_back({stream, view, role});
    for (const Metatopic::View view : Metatopic::of_a_topic) {
      Metatopic whole{stream, view, role};
      const std::string base = whole.name(broker_) + '/';
      if (!has_wildcards) {
        for (const std::string& name : names) {
          if (name.starts_with(base) && name != base)
            singles_.push_back({stream, view, role, name.substr(base.size())});
        }
      } else if (shared_start.starts_with(base) || base.starts_with(shared_start)) {
        ranges_.push_back({std::move(whole), shared_start.substr(std::min(shared_start.size(), base.size()))});
      }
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
    if (one != nullptr && may_reach(broker::registered_topic(*one), name)) return one;
  }
  return nullptr;
}

// By steps and not by the clock, so that a short briefing always precedes the response to its command.
Status Briefing::work(broker::Transaction& transaction) {
  constexpr std::size_t steps_in_a_turn = 1000, bytes_in_a_step = 256;
  for (std::size_t steps = 0; steps < steps_in_a_turn && !is_in_vain();) {
    const std::optional<Metatopic> metatopic = next();
    if (!metatopic) break;
    steps += 1 + metatopic->topic.size() / bytes_in_a_step;
    const broker::Subscription* taker = taker_of(metatopic->name(broker_));
    if (taker == nullptr || !metatopic->exists(broker_)) continue;
    Notice notice = notice_of(broker_, *metatopic);
    steps += notice.cost();
    const std::int64_t delivered_before = taker->deliveries;
    PSGATE_CHECK(send_notice(transaction, std::move(notice), {taker}, true));
    ++sent_;
    missed_in_a_row_ = taker->deliveries == delivered_before ? missed_in_a_row_ + 1 : 0;
  }
  return {};
}

}  // namespace psgate::gateway
