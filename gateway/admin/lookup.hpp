// From the name in a command to what it names. A name that ends in `*` is generic, and stands for all that start so.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

class NamePattern {
 public:
  explicit NamePattern(std::string name) : is_generic_(name.ends_with('*')), start_(std::move(name)) {
    if (is_generic_) start_.pop_back();
  }

  [[nodiscard]] bool is_generic() const { return is_generic_; }
  [[nodiscard]] const std::string& start() const { return start_; }
  [[nodiscard]] bool matches(std::string_view name) const {
    return is_generic_ ? name.starts_with(start_) : name == start_;
  }

 private:
  bool is_generic_;
  std::string start_;
};

// Who that name would be once connected: a user, or else an MCAUSER.
[[nodiscard]] broker::Principal principal_named(const broker::Catalog& catalog, const std::string& name);

// For an existing subscription. The refusal does not tell the caller its topic.
[[nodiscard]] Status check_on_subscription(const Request& request, const broker::Pattern& pattern,
                                           broker::Rights needed);

// Parts a subscription's topic string from that of its object, as DEFINE SUB takes them.
void unjoin_topic_object(const broker::Catalog& catalog, broker::SubscriptionDefinition& subscription);

// By SUBID, which it takes from the request, or else by name.
[[nodiscard]] Result<const broker::Subscription*> find_subscription(Request& request);

struct Subscriptions {
  std::vector<std::uint64_t> numbers;  // Oldest first.
  bool is_generic;
  std::string start;  // Of the names that are wanted. Some of the numbers may be those of others.

  // Null if that one is gone or unwanted, or the caller may not see it.
  [[nodiscard]] const broker::Subscription* at(std::size_t index, const broker::Broker& broker,
                                               const broker::Principal& caller) const;
};
// The same for DISPLAY.
[[nodiscard]] Result<Subscriptions> find_subscriptions(Request& request);
// Null if it is gone, or the caller may not see it.
[[nodiscard]] const broker::Subscription* visible_subscription(const broker::Broker& broker,
                                                               const broker::Principal& caller, std::uint64_t number);

}  // namespace psgate::gateway::admin
