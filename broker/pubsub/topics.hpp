// The topic tree: the attributes in force at each topic string, and which strings have been used lately.
#pragma once

#include <list>
#include <map>
#include <unordered_map>

#include "broker/objects/definitions.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

struct Core;

// Valid until a topic object changes.
struct ResolvedTopic : TopicPolicy {
  std::string_view durable_model, non_durable_model;
  // A wildcard reaches this topic only if it comes after at least so many plain bytes: WILDCARD(BLOCK).
  std::size_t blocked_before = 0;
};

// A topic object's string, one slash and the application's string. Either may be empty, and then there is no slash.
[[nodiscard]] std::string join_topic(std::string_view object_string, std::string_view rest);

class Topics {
 public:
  explicit Topics(Core& core);

  [[nodiscard]] Status check(const TopicDefinition& topic) const;
  // The definition must stay where it is.
  void attach(const TopicDefinition& topic);
  void detach(const TopicDefinition& topic) { by_string_.erase(topic.topic_string); }

  // Replaces the objects that clusters have brought. Each counts where this gateway has none with its string.
  void adopt(std::vector<TopicDefinition> topics);
  [[nodiscard]] const TopicDefinition* adopted(std::string_view name) const;

  // The objects at and above a string, the nearest first. The last is always the base topic.
  [[nodiscard]] std::vector<const TopicDefinition*> ancestors(std::string_view topic) const;

  [[nodiscard]] ResolvedTopic resolve(std::string_view topic) const;

  // A string with no object of its own is remembered for TREELIFE seconds after its last publication.
  void note_publication(const std::string& topic);
  [[nodiscard]] std::vector<std::string> lately_used(std::string_view start) const;

 private:
  struct Activity {
    std::string topic;
    WallTime last;
  };

  void for_each_ancestor(std::string_view topic, const auto& visit) const;
  void forget_idle();
  [[nodiscard]] bool remembers_too_much() const;

  Core& core_;
  const TopicDefinition* base_ = nullptr;
  std::map<std::string, const TopicDefinition*, std::less<>> by_string_;
  std::map<std::string, TopicDefinition, std::less<>> adopted_by_string_;
  std::size_t longest_string_ = 0, activity_bytes_ = 0;
  std::list<Activity> activity_;  // The longest idle first.
  std::unordered_map<std::string_view, std::list<Activity>::iterator> activity_by_topic_;
  Timer sweep_;
};

}  // namespace psgate::broker
