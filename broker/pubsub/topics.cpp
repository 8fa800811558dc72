#include "broker/pubsub/topics.hpp"

#include <algorithm>

#include "broker/core.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/pubsub/topic_check.hpp"

namespace psgate::broker {
namespace {

// However long TREELIFE is, publishers that never repeat a topic must not use up the memory.
constexpr std::size_t most_remembered = 100'000, most_bytes_remembered = std::size_t{8} << 20;

// Calls `visit` with each member pointer.
void for_each_inherited(const auto& visit) {
  using P = TopicPolicy;
  std::apply([&](auto... members) { (visit(members), ...); },
             std::tuple(&P::default_priority, &P::default_persistence, &P::publishing, &P::subscribing,
                        &P::dead_lettering, &P::durability, &P::persistent_delivery, &P::non_persistent_delivery,
                        &P::pub_scope, &P::sub_scope, &P::default_response));
}

constexpr TopicPolicy unset;

void inherit(ResolvedTopic& topic, const TopicDefinition& ancestor) {
  for_each_inherited([&](auto member) {
    if (topic.*member == unset.*member) topic.*member = ancestor.*member;
  });
  if (topic.durable_model.empty()) topic.durable_model = ancestor.durable_model;
  if (topic.non_durable_model.empty()) topic.non_durable_model = ancestor.non_durable_model;
  if (ancestor.wildcard == WildcardRule::block) {
    topic.blocked_before = std::max(topic.blocked_before, ancestor.topic_string.size());
  }
}

}  // namespace

std::string join_topic(std::string_view object_string, std::string_view rest) {
  return std::string(object_string).append(object_string.empty() || rest.empty() ? "" : "/").append(rest);
}

Topics::Topics(Core& core) : core_(core), sweep_(core.scheduler) {}

Status Topics::check(const TopicDefinition& topic) const {
  if (topic.name == names::base_topic) {
    if (const auto missing = left_to_parent(topic); !missing.empty()) {
      return fail(Reason::attr_value_error, "{} has no parent to inherit {} from", topic.name,
                  missing.front()->keyword);
    }
  }
  if (topic.topic_string.empty()) {
    if (topic.name.starts_with("SYSTEM.")) return {};
    return fail(Reason::topic_string_error, "topic {} needs a TOPICSTR", topic.name);
  }

  const auto owner = by_string_.find(topic.topic_string);
  if (owner == by_string_.end()) return check_topic_levels(topic.topic_string);
  if (owner->second->name == topic.name) return {};
  return fail(Reason::topicstr_already_exists, "topic {} already has that TOPICSTR", owner->second->name);
}

void Topics::attach(const TopicDefinition& topic) {
  if (topic.name == names::base_topic) base_ = &topic;
  if (topic.topic_string.empty()) return;
  by_string_[topic.topic_string] = &topic;
  longest_string_ = std::max(longest_string_, topic.topic_string.size());
}

void Topics::adopt(std::vector<TopicDefinition> topics) {
  adopted_by_string_.clear();
  for (TopicDefinition& topic : topics) {
    longest_string_ = std::max(longest_string_, topic.topic_string.size());
    adopted_by_string_.emplace(std::string(topic.topic_string), std::move(topic));
  }
  core_.authorities.note_change();
}

const TopicDefinition* Topics::adopted(std::string_view name) const {
  const auto found = std::ranges::find_if(adopted_by_string_, [&](const auto& one) { return one.second.name == name; });
  return found != adopted_by_string_.end() ? &found->second : nullptr;
}

void Topics::for_each_ancestor(std::string_view topic, const auto& visit) const {
  std::size_t end = topic.size() <= longest_string_ ? topic.size() : topic.rfind('/', longest_string_);
  for (; end != 0 && end != std::string_view::npos; end = topic.rfind('/', end - 1)) {
    if (const auto own = by_string_.find(topic.substr(0, end)); own != by_string_.end()) {
      visit(*own->second);
    } else if (const auto other = adopted_by_string_.find(topic.substr(0, end)); other != adopted_by_string_.end()) {
      visit(other->second);
    }
  }
  visit(*base_);
}

std::vector<const TopicDefinition*> Topics::ancestors(std::string_view topic) const {
  std::vector<const TopicDefinition*> found;
  for_each_ancestor(topic, [&](const TopicDefinition& ancestor) { found.push_back(&ancestor); });
  return found;
}

ResolvedTopic Topics::resolve(std::string_view topic) const {
  ResolvedTopic resolved;
  for_each_ancestor(topic, [&](const TopicDefinition& ancestor) { inherit(resolved, ancestor); });
  return resolved;
}

std::vector<std::string> Topics::lately_used(std::string_view start) const {
  std::vector<std::string> topics;
  for (const Activity& one : activity_) {
    if (one.topic.starts_with(start)) topics.push_back(one.topic);
  }
  return topics;
}

bool Topics::remembers_too_much() const {
  return activity_.size() > most_remembered || activity_bytes_ > most_bytes_remembered;
}

void Topics::note_publication(const std::string& topic) {
  if (const auto known = activity_by_topic_.find(topic); known != activity_by_topic_.end()) {
    activity_.splice(activity_.end(), activity_, known->second);
  } else {
    const auto added = activity_.insert(activity_.end(), {topic});
    activity_by_topic_.emplace(added->topic, added);
    activity_bytes_ += topic.size();
  }
  activity_.back().last = core_.scheduler.now();
  if (remembers_too_much() || !sweep_.running()) forget_idle();
}

void Topics::forget_idle() {
  const Duration life = std::chrono::seconds(core_.catalog.queue_manager().tree_life_seconds);
  const WallTime now = core_.scheduler.now();
  while (!activity_.empty() && (activity_.front().last + life <= now || remembers_too_much())) {
    activity_bytes_ -= activity_.front().topic.size();
    activity_by_topic_.erase(activity_.front().topic);
    activity_.pop_front();
  }
  if (!activity_.empty()) sweep_.start(activity_.front().last + life - now, [this] { forget_idle(); });
}

}  // namespace psgate::broker
