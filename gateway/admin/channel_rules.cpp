// SET CHLAUTH and DISPLAY CHLAUTH.
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "broker/objects/attributes.hpp"
#include "gateway/admin/audit.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/display.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/words.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/security/addresses.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway::admin {
namespace chlauth {
namespace {

using broker::Attribute;
using broker::Definition;
using broker::Kind;
using broker::RuleType;
using broker::UserSource;
using namespace broker::syntax;

constexpr std::size_t longest_list = 256;

enum Action : std::int64_t { add = 5, replace, remove, remove_all };
enum Match : std::int64_t { generic, run_check, exact, all };

const Attribute& attribute(std::string_view keyword) { return *broker::find_attribute(Kind::channel_rule, keyword); }

bool is_blocking(const ChannelRule& rule) { return rule.type <= RuleType::block_address; }

bool type_has(RuleType type, std::string_view keyword) {
  constexpr std::string_view own[] = {"USERLIST", "ADDRLIST",          "SSLPEER SSLCERTI CHCKCLNT",
                                      "CHCKCLNT", "CLNTUSER CHCKCLNT", "QMNAME"};
  return is_among(keyword, "CHLAUTH TYPE DESCR WARN ALTDATE ALTTIME") ||
         is_among(keyword, own[static_cast<std::size_t>(type) - 1]) ||
         (type > RuleType::block_address && is_among(keyword, "ADDRESS USERSRC MCAUSER"));
}

auto& list_of(auto& rule) { return rule.type == RuleType::block_user ? rule.users : rule.addresses; }

// The same for two ways of writing one distinguished name.
std::string canonical(const std::string& peer_name) {
  const tls::Name given = parse_peer_name(peer_name).value_or(tls::Name());
  const std::multimap<std::string, std::string> sorted(given.begin(), given.end());
  return boost::to_upper_copy(to_string(tls::Name(sorted.begin(), sorted.end())));
}

std::string key_of(const ChannelRule& rule) {
  return fmt::format("{}\n{}\n{}\n{}\n{}{}\n{}", rule.profile, static_cast<int>(rule.type), canonical(rule.peer_name),
                     canonical(rule.issuer), rule.client_user, rule.q_mgr, rule.address == "*" ? "" : rule.address);
}

bool is_generic_name(std::string pattern, std::size_t longest) {
  std::ranges::replace(pattern, '*', 'A');
  return broker::is_valid_name(pattern, longest);
}

bool is_host_name(const std::string& address) {
  return address.find(':') == std::string::npos && address.find_first_not_of("0123456789.*-/") != std::string::npos;
}

// A script that dmpmqcfg wrote gives blanks and defaults for attributes that the type lacks.
Result<ChannelRule> take_rule(Request& request) {
  const Definition blank = ChannelRule();
  Definition given = blank;
  PSGATE_TRY(std::string profile, request.name());
  if (!is_generic_name(profile, 20)) {
    return fault(request.object, Reason::chlauth_name_error,
                 "a profile is a channel's name, with * for any characters");
  }
  PSGATE_TRY(const std::int64_t type, request.take<std::int64_t>(attribute("TYPE"), 0));
  if (type == 0) return fault(request.object, Reason::chlauth_type_error, "a rule needs a TYPE");
  for (const Attribute& one : attributes_of(Kind::channel_rule)) {
    if (one.access != broker::Access::alterable) continue;
    PSGATE_TRY(std::optional<Value> value, request.take_value(one));
    if (!value || *value == one.get(blank)) continue;
    if (!type_has(static_cast<RuleType>(type), one.keyword)) {
      return fault(request.object, Reason::wrong_chlauth_type, "a rule of this TYPE has no {}", one.keyword);
    }
    PSGATE_CHECK(at(request.object, one.set(given, std::move(*value))));
  }
  PSGATE_CHECK(request.check_all_taken());
  ChannelRule rule = std::get<ChannelRule>(std::move(given));
  rule.profile = std::move(profile);
  rule.type = static_cast<RuleType>(type);
  rule.name = key_of(rule);
  return rule;
}

Status check_what_it_matches(const ChannelRule& rule) {
  const auto needs = [&](RuleType type, bool has, std::string_view keyword) {
    return rule.type != type || has ? Status()
                                    : fail(Reason::parm_count_too_small, "a rule of this TYPE needs {}", keyword);
  };
  PSGATE_CHECK(needs(RuleType::block_user, !rule.users.empty(), "USERLIST"));
  PSGATE_CHECK(needs(RuleType::block_address, !rule.addresses.empty(), "ADDRLIST"));
  PSGATE_CHECK(needs(RuleType::peer_map, !rule.peer_name.empty(), "SSLPEER"));
  PSGATE_CHECK(needs(RuleType::address_map, !rule.address.empty(), "ADDRESS"));
  PSGATE_CHECK(needs(RuleType::user_map, !rule.client_user.empty(), "CLNTUSER"));
  PSGATE_CHECK(needs(RuleType::q_mgr_map, is_generic_name(rule.q_mgr, 48), "a QMNAME, with * for any characters"));
  if (rule.type == RuleType::block_address && rule.profile != "*") {
    return fail(Reason::chlauth_name_error, "BLOCKADDR applies before a channel is named, so its profile must be '*'");
  }
  if (rule.client_user.find('*') != std::string::npos) {
    return fail(Reason::chlauth_clntuser_error, "CLNTUSER is one user's name, and cannot be generic");
  }
  std::vector<std::string> addresses = rule.addresses;
  if (!rule.address.empty()) addresses.push_back(rule.address);
  if (const auto bad = std::ranges::find_if_not(addresses, is_address_pattern); bad != addresses.end()) {
    return fail(Reason::ipaddr_error, "{} is not like 10.1.2.3, 10.1.*, 10.1.2-5.*, 10.1.0.0/16 or 2001:db8:*",
                codec::quoted(*bad));
  }
  PSGATE_CHECK(parse_peer_name(rule.peer_name));
  PSGATE_CHECK(parse_peer_name(rule.issuer));
  return {};
}

Status check_what_it_does(const broker::Catalog& catalog, const ChannelRule& rule) {
  if (is_blocking(rule)) return {};
  if ((rule.source == UserSource::map) == rule.mca_user.empty()) {
    return rule.mca_user.empty()
               ? fail(Reason::chlauth_usersrc_error, "give an MCAUSER, USERSRC(CHANNEL) or USERSRC(NOACCESS)")
               : fail(Reason::wrong_chlauth_usersrc, "MCAUSER goes only with USERSRC(MAP)");
  }
  if (rule.only_warns && rule.source != UserSource::no_access) {
    return fail(Reason::wrong_chlauth_usersrc, "WARN(YES) goes only with USERSRC(NOACCESS)");
  }
  const std::string start = rule.name.substr(0, rule.name.rfind('\n') + 1);  // Of those that differ only in ADDRESS.
  for (const std::string& key : catalog.names_starting(Kind::channel_rule, start)) {
    const ChannelRule& other = *catalog.find<ChannelRule>(key);
    if (!address_ranges_conflict(rule.address, other.address)) continue;
    return fail(Reason::ipaddr_range_conflict, "the range overlaps that of {}, and neither holds the other",
                title_of(other));
  }
  return {};
}

Status add_rule(Request& request, ChannelRule rule, bool replaces) {
  const auto* existing = request.broker().catalog().find<ChannelRule>(rule.name);
  PSGATE_CHECK(check_what_it_does(request.broker().catalog(), rule));
  if (existing != nullptr && !replaces && !is_blocking(rule)) {
    if (request.caller.keep_existing) return {};
    return fail(Reason::chlauth_already_exists, "{} exists; say ACTION(REPLACE)", title_of(*existing));
  }
  if (existing != nullptr && !replaces) {
    if (rule.only_warns != existing->only_warns) {
      return fail(Reason::chlauth_already_exists, "{} exists with another WARN; say ACTION(REPLACE)",
                  title_of(*existing));
    }
    if (rule.description.empty()) rule.description = existing->description;
    for (std::string& item : std::exchange(list_of(rule), list_of(*existing))) {
      if (std::ranges::count(list_of(rule), item) == 0) list_of(rule).push_back(std::move(item));
    }
  }
  if (list_of(rule).size() > longest_list) {
    return fail(Reason::chlauth_max_exceeded, "a rule lists at most {} users or addresses", longest_list);
  }
  return save_and_report(request, rule);
}

// A script that is run at every start has removed it already.
Status none_to_remove(const Request& request, std::string_view what) {
  return request.caller.keep_existing ? Status() : fail(Reason::chlauth_not_found, "there is no {}", what);
}

Status remove_rule(Request& request, const ChannelRule& rule) {
  const auto* existing = request.broker().catalog().find<ChannelRule>(rule.name);
  if (existing == nullptr) return none_to_remove(request, title_of(rule));
  ChannelRule rest = *existing;
  for (const std::string& item : list_of(rule)) {
    if (std::erase(list_of(rest), item) > 0) continue;
    PSGATE_CHECK(none_to_remove(request, fmt::format("{} in {}", codec::quoted(item), title_of(rule))));
  }
  return list_of(rest).empty() ? remove_and_report(request, Kind::channel_rule, rule.name)
                               : save_and_report(request, rest);
}

Status remove_rules_like(Request& request, const ChannelRule& rule) {
  const ChannelRule bare{.profile = rule.profile, .type = rule.type};
  if (key_of(bare) != rule.name || !rule.address.empty() || !list_of(rule).empty()) {
    return fail(Reason::wrong_chlauth_action, "ACTION(REMOVEALL) takes only a profile and a TYPE");
  }
  const std::string start = fmt::format("{}\n{}\n", rule.profile, static_cast<int>(rule.type));
  const auto keys = request.broker().catalog().names_starting(Kind::channel_rule, start);
  for (const std::string& key : keys) PSGATE_CHECK(remove_and_report(request, Kind::channel_rule, key));
  return keys.empty() ? none_to_remove(request, title_of(bare)) : Status();
}

Row row_of_rule(const ChannelRule& rule) {
  const Definition whole = rule;
  Row row;
  for (const Attribute& one : attributes_of(Kind::channel_rule)) {
    if (type_has(rule.type, one.keyword)) row.fields.push_back({&one, one.get(whole)});
  }
  return row;
}

Result<tls::Name> take_peer_name(Request& request, std::string_view keyword) {
  return request.take<std::string>(attribute(keyword), "").and_then(parse_peer_name);
}

Result<Partner> take_partner(Request& request, const std::string& channel) {
  Partner partner{channel};
  PSGATE_TRY(partner.address, request.take<std::string>(attribute("ADDRESS"), ""));
  PSGATE_TRY(partner.client_user, request.take<std::string>(attribute("CLNTUSER"), ""));
  PSGATE_TRY(partner.q_mgr, request.take<std::string>(attribute("QMNAME"), ""));
  tls::Agreement certificate;
  PSGATE_TRY(certificate.subject, take_peer_name(request, "SSLPEER"));
  PSGATE_TRY(certificate.issuer, take_peer_name(request, "SSLCERTI"));
  for (const auto& [key, value] : certificate.subject) {
    if (key == "SERIALNUMBER") certificate.serial_number = value;
  }
  if (!certificate.subject.empty()) partner.tls = std::move(certificate);
  if (broker::is_valid_name(channel, 20) && is_address(partner.address) &&
      partner.client_user.empty() != partner.q_mgr.empty()) {
    return partner;
  }
  return fault(request.object, Reason::chlauth_runcheck_error,
               "MATCH(RUNCHECK) needs one channel's name, one IP address in ADDRESS, and either CLNTUSER or QMNAME");
}

// The rules that would warn, and then the one that would decide.
Result<Reply> check_partner(Request& request, const std::string& channel_name, std::vector<const ChannelRule*>& found) {
  PSGATE_TRY(const Partner partner, take_partner(request, channel_name));
  const broker::Catalog& catalog = request.broker().catalog();
  const auto* channel = catalog.find<broker::ChannelDefinition>(channel_name);
  const bool has_own_user = channel != nullptr && !channel->mca_user.empty();
  const Ruling ruling =
      ChannelRules(request.broker()).foresee(partner, has_own_user ? channel->mca_user : partner.client_user);
  found = ruling.warners;
  if (ruling.rule != nullptr) found.push_back(ruling.rule);
  Reply reply;
  if (!catalog.queue_manager().applies_channel_rules)
    reply.notes.emplace_back("the queue manager has CHLAUTH(DISABLED)");
  if (channel == nullptr) reply.notes.push_back(fmt::format("there is no channel {}", channel_name));
  if (ruling.rule == nullptr) reply.notes.emplace_back("no rule refuses or maps this partner");
  return reply;
}

}  // namespace
}  // namespace chlauth

Result<Reply> set_channel_rule(Request& request) {
  using namespace chlauth;
  const Column actions{
      "ACTION", 1086,
      choice({{"ADD", add}, {"REPLACE", replace}, {"REMOVE", Action::remove}, {"REMOVEALL", remove_all}})};
  PSGATE_TRY(const std::int64_t action, request.take<std::int64_t>(actions, add));
  PSGATE_TRY(const ChannelRule rule, take_rule(request));
  PSGATE_CHECK(request.check_administrator("change CHLAUTH rules"));
  if (is_host_name(rule.address) && action <= replace) {
    if (request.caller.ignore_security) return Reply{.notes = {"a rule for a host's name is NOT enforced"}};
    return fault(request.object, Reason::function_not_supported,
                 "psgate looks up no host names, so it cannot enforce ADDRESS({}); give the host's addresses, or pass "
                 "--ignore-security",
                 codec::quoted(rule.address));
  }
  if (action != remove_all) PSGATE_CHECK(at(request.object, check_what_it_matches(rule)));
  PSGATE_CHECK(at(request.object, action == remove_all       ? remove_rules_like(request, rule)
                                  : action == Action::remove ? remove_rule(request, rule)
                                                             : add_rule(request, rule, action == replace)));
  Reply reply{"AMQ8877: WebSphere MQ channel authentication record set."};
  if (action <= replace && is_ibm_default(rule) && rule.source != UserSource::channel) {
    reply.notes.push_back(
        fmt::format("this is one of IBM's default rules, and is enforced except on {} from the gateway's own host",
                    broker::names::default_channel));
  }
  return reply;
}

Result<Reply> display_channel_rules(Request& request) {
  using namespace chlauth;
  PSGATE_TRY(const std::string profile, request.name());
  const Column matches{"MATCH", 1637,
                       choice({{"GENERIC", generic}, {"RUNCHECK", run_check}, {"EXACT", exact}, {"ALL", all}})};
  PSGATE_TRY(const std::int64_t match, request.take<std::int64_t>(matches, generic));
  Column types = attribute("TYPE");
  types.syntax.words.push_back({"ALL", 0});
  PSGATE_TRY(const std::int64_t type, request.take<std::int64_t>(types, 0));
  PSGATE_CHECK(request.check(Kind::queue_manager, {}, broker::rights::dsp));

  std::vector<const ChannelRule*> found;
  Reply reply{.if_no_rows = fault(request.object, Reason::chlauth_not_found, "no rule matches").value()};
  if (match == run_check) {
    PSGATE_TRY(reply, check_partner(request, profile, found));
  } else {
    for (const auto& [key, rule] : request.broker().catalog().all<ChannelRule>()) {
      const bool is_named = rule.profile == profile || (match != exact && generic_name_matches(profile, rule.profile));
      if (is_named || (match == all && generic_name_matches(rule.profile, profile))) found.push_back(&rule);
    }
  }
  std::vector<Row> rows;
  for (const ChannelRule* rule : found) {
    if (type == 0 || static_cast<RuleType>(type) == rule->type) rows.push_back(row_of_rule(*rule));
  }
  Reply listing =
      listing_of("AMQ8878: Display channel authentication record details.", std::move(rows), reply.if_no_rows);
  listing.notes = std::move(reply.notes);
  std::vector<const Column*> columns = columns_of(attributes_of(Kind::channel_rule));
  std::erase_if(columns, [](const Column* column) { return column->selector == 0; });
  constexpr std::string_view keys =
      "CHLAUTH TYPE SSLPEER SSLCERTI ADDRESS CLNTUSER QMNAME ADDRLIST USERLIST USERSRC MCAUSER WARN";
  return narrow(request, {columns, keys, false}, std::move(listing));
}

std::string as_mqsc(const broker::ChannelRuleDefinition& rule) {
  std::vector<std::string> lines{fmt::format("SET CHLAUTH({})", quote(rule.profile))};
  const broker::Definition blank = ChannelRule();
  for (const Field& field : chlauth::row_of_rule(rule).fields) {
    const broker::Attribute& attribute = chlauth::attribute(field.column->keyword);
    if (attribute.keyword == "TYPE" || (attribute.is_settable() && field.value != attribute.get(blank))) {
      lines.push_back(text_of(field, Spelling::script));
    }
  }
  lines.emplace_back("ACTION(REPLACE)");
  return fmt::to_string(fmt::join(lines, " +\n   "));
}

std::string rule_against_caller(const Request& request) {
  const auto own = request.gateway.applications.all.find(request.caller.session);
  const std::string& user = request.caller.principal.user;
  // One who holds the store will next come as the client commands do.
  Partner partner{std::string(broker::names::default_channel), "127.0.0.1", {}, user};
  if (own != request.gateway.applications.all.end()) {
    const Peer& peer = own->second->peer;
    partner = {peer.channel, peer.address.host, peer.tls, user};
  }
  const Ruling ruling = ChannelRules(request.broker()).foresee(partner, user);
  if (!ruling.refuses()) return {};
  return fmt::format(
      "WARNING: {} now refuses your next connection from {} on {}; to undo that once you are locked out, "
      "stop the gateway and use `psgate mqsc --data`",
      title_of(*ruling.rule), partner.address, partner.channel);
}

}  // namespace psgate::gateway::admin
