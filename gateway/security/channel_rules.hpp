// CHLAUTH: which rule applies to a partner, for a channel of any type.
#pragma once

#include "broker/broker.hpp"
#include "gateway/security/peer.hpp"

namespace psgate::gateway {

using ChannelRule = broker::ChannelRuleDefinition;

inline constexpr std::string_view any_administrator = "*MQADMIN";

// What the other end of a channel is, or says that it is.
struct Partner {
  std::string channel, address;
  std::optional<tls::Agreement> tls;
  std::string client_user, q_mgr;  // A client asserts the first, and a queue manager the second.
};

// The pointers last until a rule is changed.
struct Ruling {
  const ChannelRule* rule = nullptr;        // The most specific that applies, if any.
  std::vector<const ChannelRule*> warners;  // More specific still. They would refuse, but have WARN(YES).

  [[nodiscard]] bool refuses() const;
};

// Nothing applies while the queue manager has CHLAUTH(DISABLED).
class ChannelRules {
 public:
  explicit ChannelRules(const broker::Broker& broker) : broker_(broker) {}

  // The three steps, in their order: BLOCKADDR, the four types that map, and BLOCKUSER for the user that results.
  [[nodiscard]] Ruling on_address(const std::string& address) const;
  [[nodiscard]] Ruling on_partner(const Partner& partner) const;
  [[nodiscard]] Ruling on_user(const Partner& partner, const std::string& user) const;
  // All three, for one who would be `user` unless a rule maps it. It gives the rule that refuses, or else that maps.
  [[nodiscard]] Ruling foresee(const Partner& partner, const std::string& user) const;

  // By name: that a gateway with no users lets everyone do everything does not make them *MQADMIN.
  [[nodiscard]] bool is_privileged(const std::string& user) const;

 private:
  [[nodiscard]] std::vector<const ChannelRule*> rules_for(std::string_view channel) const;

  const broker::Broker& broker_;
};

// An asterisk, in any place, stands for any characters.
[[nodiscard]] bool generic_name_matches(const std::string& pattern, std::string_view name);

// One of the three with which IBM creates a queue manager. MQ's own tools get past them by using no channel, so here
// they spare what psgate's use: the default channel, from this host.
[[nodiscard]] bool is_ibm_default(const ChannelRule& rule);

// As in CHLAUTH('A.*') TYPE(USERMAP) CLNTUSER('bob'), which is what it takes to remove it.
[[nodiscard]] std::string title_of(const ChannelRule& rule);

}  // namespace psgate::gateway
