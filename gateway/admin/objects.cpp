// DEFINE, ALTER, DELETE and CLEAR QLOCAL.
#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "broker/session.hpp"
#include "broker/transaction.hpp"
#include "ccsid/convert.hpp"
#include "gateway/admin/audit.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/admin/dependants.hpp"
#include "gateway/admin/foreign.hpp"
#include "gateway/admin/impacts.hpp"
#include "gateway/admin/lookup.hpp"
#include "gateway/admin/mediations.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/admin/object_authority.hpp"
#include "gateway/admin/object_types.hpp"
#include "gateway/admin/users.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/runtime/endpoint.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Attribute;
using broker::Definition;
using broker::Kind;
using broker::SubscriptionDefinition;

constexpr std::int32_t force_selector = 1005, replace_selector = 1006, purge_selector = 1007;

Status check_ccsid(const Term& term, const Attribute& attribute, const Value& value) {
  if (!attribute.keyword.ends_with("CCSID")) return {};
  const auto number = static_cast<std::int32_t>(std::get<std::int64_t>(value));
  if (number == 0 || ccsid::is_supported(number)) return {};
  return fault(term, Reason::attr_value_error, "CCSID {} is not supported", number);
}

// A channel is kept all the same: a real script may have a placeholder there, and its other commands need the channel.
Status check_addresses(const Term& term, const Definition& definition, const Value& value,
                       std::vector<Finding>& findings) {
  const auto& names = std::get<std::string>(value);
  auto addresses = Endpoint::parse_conname(names);
  if (names.empty() || addresses) return {};
  std::string& cause = addresses.error().detail;
  if (kind_of(definition) == Kind::link) return fault(term, Reason::attr_value_error, "{}", cause);
  findings.push_back({Impact::will_break, std::move(cause), "correct it, or the channel cannot start"});
  return {};
}

void follow_todays_rules(Definition& definition) {
  if (auto* channel = std::get_if<broker::ChannelDefinition>(&definition)) channel->peer_name_needs_cipher = true;
}

// Sets the internal attributes that depend on one that has just been set.
void follow_setting(const Request& request, std::string_view keyword, const Value& value,
                    SubscriptionDefinition& subscription) {
  if (keyword == "EXPIRY") {  // Its life counts from now.
    const broker::Duration life = broker::Duration(100) * subscription.expiry_tenths;
    subscription.expires = subscription.expiry_tenths < 0 ? broker::never : request.broker().scheduler().now() + life;
  } else if (keyword == "DESTCORL") {
    const auto& given = std::get<std::string>(value);
    subscription.passes_correl_id = !given.empty() && subscription.correl_id.empty();
    if (given == subscription.id) subscription.correl_id = {};  // A tool has given back what DISPLAY showed.
  }
}

// For a term that is no attribute of the object.
Result<Finding> of_misplaced(const Request& request, const Definition& definition, const Term& term) {
  const auto* channel = std::get_if<broker::ChannelDefinition>(&definition);
  const Attribute* of_others = channel != nullptr ? find_attribute(Kind::channel, term.keyword) : nullptr;
  if (of_others == nullptr || of_others->channel_types.empty()) return unknown(term);
  if (term.keyword == "PUTAUT" && !channel->is_message_channel()) {  // It has one on z/OS.
    return impacts::of_setting(request, term.keyword, impacts::text_of(term))
        .value_or(Finding{.reason = note_of_ignoring({term.keyword})});
  }
  const Attribute* type = find_attribute(Kind::channel, "CHLTYPE");
  return fault(term, Reason::parm_syntax_error, "a channel of {} has no {}",
               text_of(Field{type, type->get(definition)}), term.keyword);
}

Result<std::vector<Finding>> apply_terms(const Request& request, Definition& definition) {
  std::vector<Finding> findings;
  const auto table = attributes_of(kind_of(definition));
  for (const Term& term : request.rest) {
    const auto attribute = std::ranges::find_if(table, [&](const Attribute& one) {
      return names(term, one) && one.access != broker::Access::internal && one.applies_to(definition);
    });
    if (attribute == table.end()) {
      PSGATE_TRY(findings.emplace_back(), of_misplaced(request, definition, term));
      continue;
    }
    PSGATE_TRY(Value value, value_of(*attribute, term));
    if (attribute->put == nullptr && !term.typed) {
      if (value == attribute->get(definition)) continue;
      findings.push_back(
          impacts::of_setting(request, term.keyword, impacts::text_of(term))
              .value_or(Finding{.reason = "ignored " + term.keyword + ", which cannot be changed here"}));
      continue;
    }
    if (attribute->is_settable()) {
      PSGATE_CHECK(check_ccsid(term, *attribute, value));
      PSGATE_CHECK(at(term, attribute->set(definition, value)));
    } else if (attribute->get(definition) != value) {
      return fault(term, Reason::attr_value_fixed, "{} cannot be changed", attribute->keyword);
    }
    if (auto* subscription = std::get_if<SubscriptionDefinition>(&definition))
      follow_setting(request, attribute->keyword, value, *subscription);
    if (attribute->keyword == "CONNAME") PSGATE_CHECK(check_addresses(term, definition, value, findings));
  }
  PSGATE_CHECK(at(request.object, check_security_attributes(definition)));
  for (std::string& idle : idle_security_attributes(definition)) findings.push_back({Impact::differs, std::move(idle)});
  return findings;
}

Status check_type(const ObjectType& type, const Definition& definition, const Term& term) {
  if (!type.queue_type || &object_type_of(definition) == &type) return {};
  return fault(term, Reason::object_wrong_type, "{} is a {}, not a {}", name_of(definition),
               object_type_of(definition).keyword, type.keyword);
}

Result<Definition> find_object(Request& request, const ObjectType& type) {
  const broker::Catalog& catalog = request.broker().catalog();
  if (type.kind == Kind::subscription) {
    return find_subscription(request).map(
        [&](const broker::Subscription* one) { return Definition(catalog.describe(one->definition())); });
  }
  PSGATE_TRY(const std::string name, type.kind == Kind::queue_manager ? "" : request.name());
  PSGATE_TRY(Definition definition, at(request.object, catalog.describe(type.kind, name)));
  return check_type(type, definition, request.object).map([&] { return std::move(definition); });
}

// The root of the tree can inherit nothing, so it keeps what a script from an older release does not name.
void keep_root_policy(const broker::Catalog& catalog, Definition& fresh) {
  const Definition root = *catalog.find<broker::TopicDefinition>(broker::names::base_topic);
  for (const Attribute* attribute : broker::left_to_parent(std::get<broker::TopicDefinition>(fresh)))
    attribute->put(fresh, attribute->get(root));
}

// The CHLTYPE that the request names, if it names one.
Result<std::optional<broker::ChannelType>> channel_type_in(const Request& request) {
  const Attribute& attribute = *find_attribute(Kind::channel, "CHLTYPE");
  const auto term = std::ranges::find_if(request.rest, [&](const Term& one) { return names(one, attribute); });
  if (term == request.rest.end()) return std::nullopt;
  Definition trial = broker::ChannelDefinition();
  PSGATE_TRY(Value value, value_of(attribute, *term));
  PSGATE_CHECK(at(*term, attribute.set(trial, std::move(value))));
  return std::get<broker::ChannelDefinition>(trial).type;
}

// Only what can be set is copied, so a copy is never dynamic, registered by a command, or another's password.
Result<Definition> starting_point(Request& request, const ObjectType& type, const std::string& name) {
  const broker::Catalog& catalog = request.broker().catalog();
  Definition fresh = broker::blank_definition(type.kind);
  std::visit([&](auto& object) { object.name = name; }, fresh);
  follow_todays_rules(fresh);
  PSGATE_TRY(std::string like, request.take<std::string>({"LIKE", 0, broker::syntax::text(broker::longest_text)}, ""));
  if (type.kind == Kind::subscription && like == "SYSTEM.DEFAULT.SUB") like.clear();  // Its values are the defaults.
  if (!like.empty() || !type.defaults.empty()) {
    PSGATE_TRY(const auto channel_type, type.kind == Kind::channel ? channel_type_in(request) : std::nullopt);
    const std::string_view defaults = channel_type ? defaults_of(*channel_type) : type.defaults;
    PSGATE_TRY(Definition model, at(request.object, catalog.describe(type.kind, like.empty() ? defaults : like)));
    if (channel_type && !like.empty() && std::get<broker::ChannelDefinition>(model).type != *channel_type) {
      return fault(request.object, Reason::object_wrong_type, "{} is a channel of another type", like);
    }
    PSGATE_CHECK(check_type(type, model, request.object));
    if (auto* subscription = std::get_if<SubscriptionDefinition>(&model)) {
      PSGATE_CHECK(check_on_subscription(request, pattern_of(*subscription), broker::rights::dsp));
      unjoin_topic_object(catalog, *subscription);
      subscription->expiry_tenths = -1;
      std::get<SubscriptionDefinition>(fresh).passes_correl_id = subscription->passes_correl_id;
    } else if (!like.empty()) {
      PSGATE_CHECK(request.check(type.kind, like, broker::rights::dsp));
    }
    for (const Attribute& attribute : attributes_of(type.kind)) {
      if (attribute.access <= broker::Access::at_creation) attribute.put(fresh, attribute.get(model));
    }
  }
  if (type.kind == Kind::topic && name == broker::names::base_topic) keep_root_policy(catalog, fresh);
  if (auto* queue = std::get_if<broker::QueueDefinition>(&fresh)) {
    queue->type = *type.queue_type;
    queue->disposition = broker::Disposition::q_mgr;
    if (queue->type != broker::QueueType::model) queue->lifetime = broker::Lifetime::predefined;
  }
  if (auto* subscription = std::get_if<SubscriptionDefinition>(&fresh))
    subscription->user = request.caller.principal.user;
  if (auto* mediation = std::get_if<broker::MediationDefinition>(&fresh); mediation != nullptr && like.empty())
    mediation->mca_user = request.authorities().has_users() ? request.caller.principal.user : "";
  return fresh;
}

// DELETE and CLEAR may say which kind of queue they mean.
Status take_disposition(Request& request, const Result<Definition>& found) {
  const Attribute& attribute = *find_attribute(Kind::queue, "QSGDISP");
  const std::int64_t actual = found ? std::get<std::int64_t>(attribute.get(*found)) : 0;
  PSGATE_TRY(const std::int64_t meant, request.take<std::int64_t>(attribute, actual));
  if (!found || meant == actual) return {};
  return fault(request.object, Reason::unknown_object_name, "queue {} has another QSGDISP", name_of(*found));
}

// Unsaid, they stay with a warning. In MQ they go, but scripts for release 0.1.0 may count on them.
enum class OwnRecords { unsaid = -1, stay, go };

Result<OwnRecords> take_own_records(Request& request) {
  constexpr std::int32_t selector = 1398;
  return request.take<std::int64_t>({"AUTHREC", selector, broker::syntax::no_yes()}, -1).map([](std::int64_t value) {
    return static_cast<OwnRecords>(value);
  });
}

// MQ deletes an object whatever names it, so only a careful caller is stopped.
Result<std::vector<std::string>> heed_dependants(const Request& request, const Definition& doomed,
                                                 std::size_t records_left, bool is_forced) {
  std::vector<std::string> dependants = dependants_of(request, doomed);
  if (records_left > 0) {
    dependants.push_back(
        fmt::format("its {} authority record(s) stay, and apply to a new {} of that name; AUTHREC(NO) accepts that, "
                    "and AUTHREC(YES) deletes them",
                    records_left, noun_of(kind_of(doomed))));
  }
  if (!dependants.empty() && request.caller.is_careful && !is_forced) {
    return fault(request.object, Reason::object_in_use, "{}. Say FORCE to delete it all the same",
                 fmt::join(dependants, "; "));
  }
  for (std::string& one : dependants) one.insert(0, "warning: ");
  return dependants;
}

}  // namespace

Result<Reply> define_object(Request& request) {
  const ObjectType& type = *find_object_type(request.object.keyword);
  const broker::Catalog& catalog = request.broker().catalog();
  if (type.kind == Kind::queue_manager)
    return fault(request.object, Reason::parm_syntax_error, "the queue manager exists; use ALTER QMGR");
  if (type.kind == Kind::queue && !type.queue_type) {
    return fault(request.object, Reason::parm_syntax_error, "expected one of QLOCAL, QMODEL, QALIAS, QREMOTE");
  }
  PSGATE_TRY(const std::string name, request.name());
  PSGATE_TRY(const bool replaces, request.take_flag("REPLACE", "NOREPLACE", replace_selector));
  PSGATE_TRY(const bool is_forced, request.take_flag("FORCE", "NOFORCE", force_selector));
  PSGATE_TRY(Definition definition, starting_point(request, type, name));
  PSGATE_TRY(auto findings, apply_terms(request, definition));
  auto* subscription = std::get_if<SubscriptionDefinition>(&definition);
  if (subscription != nullptr) PSGATE_CHECK(at(request.object, join_topic_object(catalog, *subscription)));

  const auto existing = catalog.describe(type.kind, name);
  if (existing) PSGATE_CHECK(check_type(type, *existing, request.object));
  PSGATE_CHECK(check_may_change(request, existing ? &*existing : nullptr, &definition));
  if (existing && !replaces) {
    if (request.caller.keep_existing) return Reply();
    return fault(request.object, Reason::object_already_exists, "{} {} exists; say REPLACE", noun_of(type.kind), name);
  }
  if (existing && subscription != nullptr) subscription->number = std::get<SubscriptionDefinition>(*existing).number;
  PSGATE_TRY(auto notes, heed_lock_out(request, definition, true, is_forced));
  PSGATE_CHECK(prepare_mediations_for(request, definition, findings));
  const bool is_first_user = type.kind == Kind::user && !request.authorities().has_users();
  broker::Administration administration = request.broker().administration();
  PSGATE_CHECK(at(request.object, existing ? administration.alter(std::move(definition))
                                           : administration.define(std::move(definition))));
  report_change(request, existing ? &*existing : nullptr, type.kind, name);
  if (type.kind == Kind::channel) impacts::add_for_message_channel(request, findings);
  if (is_first_user) administration.end_trust(request.caller.session, name);
  return Reply{.heading = type.headings.created, .notes = std::move(notes), .findings = std::move(findings)};
}

Result<Reply> alter_object(Request& request) {
  const ObjectType& type = *find_object_type(request.object.keyword);
  PSGATE_TRY(const Definition before, find_object(request, type));
  PSGATE_TRY(const bool is_forced, request.take_flag("FORCE", "NOFORCE", force_selector));
  Definition after = before;
  follow_todays_rules(after);
  PSGATE_TRY(auto findings, apply_terms(request, after));
  PSGATE_CHECK(check_may_change(request, &before, &after));
  PSGATE_TRY(auto notes, heed_lock_out(request, after, true, is_forced));
  PSGATE_CHECK(prepare_mediations_for(request, after, findings));
  PSGATE_CHECK(at(request.object, request.broker().administration().alter(std::move(after))));
  report_change(request, &before, type.kind, name_of(before));
  return Reply{.heading = type.headings.changed, .notes = std::move(notes), .findings = std::move(findings)};
}

Result<Reply> delete_object(Request& request) {
  const ObjectType& type = *find_object_type(request.object.keyword);
  if (type.kind == Kind::queue_manager)
    return fault(request.object, Reason::parm_syntax_error, "a queue manager goes with its data folder");
  PSGATE_TRY(const bool may_be_gone, request.take_ignore_state());
  auto found = find_object(request, type);
  PSGATE_TRY(const bool purges, request.take_flag("PURGE", "NOPURGE", purge_selector));
  PSGATE_TRY(const bool is_forced, request.take_flag("FORCE", "NOFORCE", force_selector));
  PSGATE_TRY(const OwnRecords fate, take_own_records(request));
  if (type.kind == Kind::queue) PSGATE_CHECK(take_disposition(request, found));
  if (type.kind == Kind::channel) PSGATE_CHECK(request.take<std::int64_t>(*find_attribute(type.kind, "CHLTYPE"), 0));
  PSGATE_CHECK(request.check_all_taken());
  if (!found && may_be_gone &&
      (found.error().reason == Reason::unknown_object_name || found.error().reason == Reason::no_subscription)) {
    return Reply{.notes = {found.error().detail}};
  }
  PSGATE_TRY(const Definition doomed, std::move(found));
  PSGATE_CHECK(check_may_change(request, &doomed, nullptr));
  PSGATE_TRY(auto notes, heed_lock_out(request, doomed, false, is_forced));
  const std::vector<std::string> records = records_on(request.broker().catalog(), doomed);
  // Without its own record, a user might gain the rights of a generic one.
  if (fate == OwnRecords::go && !records.empty()) PSGATE_CHECK(request.check_administrator("delete authority records"));
  PSGATE_TRY(const auto warnings,
             heed_dependants(request, doomed, fate == OwnRecords::unsaid ? records.size() : 0, is_forced));
  notes.insert(notes.end(), warnings.begin(), warnings.end());
  PSGATE_CHECK(prepare_mediations_for_deletion(request, doomed, purges));
  const auto* channel = std::get_if<broker::ChannelDefinition>(&doomed);
  if (channel != nullptr)
    PSGATE_CHECK(at(request.object, request.gateway.message_channels->check_may_delete(*channel)));
  if (const auto* subscription = std::get_if<SubscriptionDefinition>(&doomed)) {
    if (request.broker().subscriptions().holders(subscription->number) > 0) {
      return fault(request.object, Reason::mqrc_subscription_in_use,
                   "an application has the subscription open; see DISPLAY SBSTATUS and STOP CONN");
    }
    broker::Transaction transaction(request.broker());
    transaction.unsubscribe(subscription->number);
    transaction.commit();
  } else {
    PSGATE_CHECK(at(request.object, request.broker().administration().remove(type.kind, name_of(doomed), purges)));
  }
  report_change(request, &doomed, type.kind, name_of(doomed));
  if (channel != nullptr) request.gateway.message_channels->forget(*channel);
  if (type.kind == Kind::user) PSGATE_CHECK(forget_user(request, name_of(doomed)));
  if (fate == OwnRecords::go) {
    for (const std::string& key : records) PSGATE_CHECK(remove_and_report(request, Kind::authority, key));
  }
  return Reply{type.headings.deleted, std::move(notes)};
}

Result<Reply> clear_queue(Request& request) {
  PSGATE_TRY(const Definition queue, find_object(request, *find_object_type("QLOCAL")));
  PSGATE_CHECK(take_disposition(request, queue));
  PSGATE_CHECK(request.check_all_taken());
  PSGATE_CHECK(request.check(Kind::queue, name_of(queue), broker::rights::clr));
  const broker::Catalog& catalog = request.broker().catalog();
  PSGATE_CHECK(at(request.object, request.broker().administration().clear(catalog.queue(name_of(queue)))));
  return Reply{"AMQ8022: WebSphere MQ queue cleared."};
}

}  // namespace psgate::gateway::admin
