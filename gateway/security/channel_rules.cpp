#include "gateway/security/channel_rules.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "broker/objects/attributes.hpp"
#include "gateway/security/addresses.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway {
namespace {

using broker::RuleType;
using broker::UserSource;

// Where two first differ, a plain character beats the end, which beats an asterisk; but anything after an asterisk
// beats the end. So A.B.* comes before A.*.C, and that before A.*.
std::vector<int> breadth_of_name(std::string_view pattern) {
  std::vector<int> breadth;
  for (const char character : pattern) breadth.push_back(character == '*' ? 2 : 0);
  breadth.push_back(pattern.ends_with('*') ? 3 : 1);
  return breadth;
}

auto breadth_of(const ChannelRule& rule) {
  const int of_type = rule.type == RuleType::peer_map ? 0 : rule.type == RuleType::address_map ? 2 : 1;
  return std::tuple(breadth_of_name(rule.profile), of_type, breadth_of_peer_name(rule.peer_name),
                    breadth_of_peer_name(rule.issuer), breadth_of_name(rule.q_mgr),
                    breadth_of_address_pattern(rule.address.empty() ? "*" : rule.address));
}

bool maps(const ChannelRule& rule, const Partner& partner) {
  if (!rule.address.empty() && !address_matches(rule.address, partner.address)) return false;
  switch (rule.type) {
    case RuleType::address_map:
      return true;
    case RuleType::user_map:
      return rule.client_user == partner.client_user;
    case RuleType::q_mgr_map:
      return !partner.q_mgr.empty() && generic_name_matches(rule.q_mgr, partner.q_mgr);
    case RuleType::peer_map:
      return partner.tls && peer_name_matches(rule.peer_name, partner.tls->subject, partner.tls->serial_number) &&
             (rule.issuer.empty() || peer_name_matches(rule.issuer, partner.tls->issuer));
    default:
      return false;
  }
}

// Puts the most specific first.
void rank(std::vector<const ChannelRule*>& rules) {
  std::ranges::sort(rules, {}, [](const ChannelRule* rule) { return std::pair(breadth_of(*rule), rule->name); });
}

bool is_spared(const ChannelRule& rule, const Partner& partner) {
  return partner.channel == broker::names::default_channel && is_loopback(partner.address) && is_ibm_default(rule);
}

}  // namespace

bool Ruling::refuses() const {
  return rule != nullptr && (rule->type <= RuleType::block_address || rule->source == UserSource::no_access);
}

std::vector<const ChannelRule*> ChannelRules::rules_for(std::string_view channel) const {
  std::vector<const ChannelRule*> rules;
  if (!broker_.catalog().queue_manager().applies_channel_rules) return rules;
  for (const auto& [key, rule] : broker_.catalog().all<ChannelRule>()) {
    if (generic_name_matches(rule.profile, channel)) rules.push_back(&rule);
  }
  return rules;
}

Ruling ChannelRules::on_address(const std::string& address) const {
  const auto covers = [&](const std::string& pattern) { return address_matches(pattern, address); };
  for (const ChannelRule* rule : rules_for({})) {
    if (std::ranges::any_of(rule->addresses, covers)) return rule->only_warns ? Ruling{nullptr, {rule}} : Ruling{rule};
  }
  return {};
}

Ruling ChannelRules::on_partner(const Partner& partner) const {
  std::vector<const ChannelRule*> rules = rules_for(partner.channel);
  std::erase_if(rules, [&](const ChannelRule* rule) { return !maps(*rule, partner); });
  rank(rules);
  const auto binding = std::ranges::find(rules, false, &ChannelRule::only_warns);
  return {binding == rules.end() || is_spared(**binding, partner) ? nullptr : *binding, {rules.begin(), binding}};
}

// Only the list of the most specific profile counts, whoever is on the others.
Ruling ChannelRules::on_user(const Partner& partner, const std::string& user) const {
  std::vector<const ChannelRule*> rules = rules_for(partner.channel);
  std::erase_if(rules, [](const ChannelRule* rule) { return rule->type != RuleType::block_user; });
  rank(rules);
  const auto stands_for = [this](const std::string& listed, const std::string& name) {
    return listed == any_administrator ? is_privileged(name) : listed == name;
  };
  // One who is taken for nobody here would in MQ be whoever it says.
  const auto is_blocked = [&](const std::string& listed) {
    return stands_for(listed, user) || (user == broker::entities::nobody && stands_for(listed, partner.client_user));
  };
  Ruling ruling;
  for (const ChannelRule* rule : rules) {
    const bool blocks = std::ranges::any_of(rule->users, is_blocked) && !is_spared(*rule, partner);
    if (!rule->only_warns) return {blocks ? rule : nullptr, ruling.warners};
    if (blocks) ruling.warners.push_back(rule);
  }
  return ruling;
}

Ruling ChannelRules::foresee(const Partner& partner, const std::string& user) const {
  Ruling ruling = on_address(partner.address);
  const auto add = [&](const Ruling& next) {
    if (next.rule != nullptr) ruling.rule = next.rule;
    ruling.warners.insert(ruling.warners.end(), next.warners.begin(), next.warners.end());
  };
  if (!ruling.refuses()) add(on_partner(partner));
  if (ruling.refuses() || !partner.q_mgr.empty()) return ruling;
  add(on_user(partner,
              ruling.rule != nullptr && ruling.rule->source == UserSource::map ? ruling.rule->mca_user : user));
  return ruling;
}

bool ChannelRules::is_privileged(const std::string& user) const {
  return broker_.authorities().is_administrator({user, broker::Trust::assigned});
}

bool generic_name_matches(const std::string& pattern, std::string_view name) {
  return ::fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

bool is_ibm_default(const ChannelRule& rule) {
  if (rule.only_warns || rule.password_demand != broker::PasswordDemand::as_q_mgr) return false;
  if (rule.profile == "*") return rule.users.size() == 1 && rule.users.front() == any_administrator;
  if (rule.type != RuleType::address_map || rule.address != "*") return false;
  return (rule.profile == "SYSTEM.*" && rule.source == UserSource::no_access) ||
         (rule.profile == "SYSTEM.ADMIN.SVRCONN" && rule.source == UserSource::channel);
}

std::string title_of(const ChannelRule& rule) {
  const auto& types = broker::find_attribute(broker::Kind::channel_rule, "TYPE")->syntax.words;
  std::string title =
      fmt::format("CHLAUTH('{}') TYPE({})", rule.profile,
                  std::ranges::find(types, static_cast<std::int64_t>(rule.type), &broker::Word::value)->text);
  const std::pair<std::string_view, const std::string&> matched[] = {{"SSLPEER", rule.peer_name},
                                                                     {"SSLCERTI", rule.issuer},
                                                                     {"CLNTUSER", rule.client_user},
                                                                     {"QMNAME", rule.q_mgr},
                                                                     {"ADDRESS", rule.address}};
  for (const auto& [keyword, value] : matched) {
    if (!value.empty()) title += fmt::format(" {}('{}')", keyword, boost::replace_all_copy(value, "'", "''"));
  }
  return title;
}

}  // namespace psgate::gateway
