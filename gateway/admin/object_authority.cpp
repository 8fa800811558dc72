#include "gateway/admin/object_authority.hpp"

#include "broker/objects/attributes.hpp"
#include "broker/queues/routing.hpp"
#include "gateway/admin/lookup.hpp"

namespace psgate::gateway::admin {
namespace {

using broker::Definition;
using broker::Kind;
namespace rights = broker::rights;

bool changes(const Definition* before, const Definition& after, std::string_view keyword) {
  const broker::Attribute* attribute = find_attribute(kind_of(after), keyword);
  return attribute != nullptr && attribute->applies_to(after) &&
         (before == nullptr || attribute->get(*before) != attribute->get(after));
}

// Those that the broker would put to, for anyone who uses the object.
Status check_named_queues(const Request& request, const Definition* before, const Definition& after) {
  for (const std::string_view keyword : {"INITQ", "XMITQ", "RQMNAME", "DEADQ", "DEFXMITQ"}) {
    if (!changes(before, after, keyword)) continue;
    const auto name = std::get<std::string>(find_attribute(kind_of(after), keyword)->get(after));
    if (!name.empty()) PSGATE_CHECK(request.check(Kind::queue, name, rights::put));
  }
  return {};
}

// Authority on an alias stands in for that on its queue. That on its topic is checked at each open.
Status check_alias(const Request& request, const Definition* before, const Definition& after) {
  const auto& alias = std::get<broker::QueueDefinition>(after);
  const bool is_redirected = changes(before, after, "TARGET") || changes(before, after, "TARGTYPE");
  if (!is_redirected || alias.target.empty() || alias.target_type != broker::TargetType::queue) return {};
  return request.check(Kind::queue, alias.target, rights::get | rights::put | rights::browse);
}

// So does authority on a remote definition that leads back here. A new name for the queue manager can make others do
// so.
Status check_remote_definition(const Request& request, const Definition* before, const Definition& after) {
  const auto& remote = std::get<broker::QueueDefinition>(after);
  const bool is_redirected =
      changes(before, after, "RNAME") || changes(before, after, "RQMNAME") || changes(before, after, "XMITQ");
  if (!is_redirected || !is_this_q_mgr(request.broker().catalog(), remote.remote_q_mgr)) return {};
  return remote.remote_name.empty() ? request.check_administrator("give the queue manager another name")
                                    : request.check(Kind::queue, remote.remote_name, rights::put);
}

Status check_subscription(const Request& request, const Definition* before, const Definition* after) {
  const auto& subscription = std::get<broker::SubscriptionDefinition>(after != nullptr ? *after : *before);
  const broker::Principal& caller = request.caller.principal;
  const broker::Rights needed = rights::ctrl | (after != nullptr ? rights::sub : 0);
  const broker::Pattern pattern = pattern_of(subscription);
  PSGATE_CHECK(before != nullptr ? check_on_subscription(request, pattern, needed)
                                 : at(request.object, request.authorities().check_pattern(caller, pattern, needed)));
  if (after == nullptr) return {};
  if (subscription.user != caller.user && changes(before, *after, "SUBUSER")) {
    PSGATE_CHECK(request.check_administrator("subscribe in another's name"));
  }
  if (subscription.destination_class == broker::DestinationClass::managed && !changes(before, *after, "DESTQMGR"))
    return {};
  return at(request.object, request.authorities().check_destination(
                                caller, {subscription.destination, subscription.destination_q_mgr}));
}

}  // namespace

Status check_may_change(const Request& request, const Definition* before, const Definition* after) {
  const Definition& object = after != nullptr ? *after : *before;
  const Kind kind = kind_of(object);
  if (request.authorities().is_administrator(request.caller.principal)) return {};
  if (kind == Kind::user || kind == Kind::channel || kind == Kind::link) {
    return request.check_administrator("change users, channels and links");
  }
  if (kind == Kind::mediation) return request.check_administrator("change mediations");
  // These send publications to whoever is on NATS, and let theirs in.
  for (const std::string_view keyword : {"CLUSTER", "CLUSTERS", "PARENT"}) {
    const Definition blank = blank_definition(kind);
    if (after != nullptr && changes(before != nullptr ? before : &blank, *after, keyword)) {
      return request.check_administrator("change clusters and hierarchies");
    }
  }
  if (kind == Kind::queue_manager && changes(before, object, "CHLAUTH"))
    return request.check_administrator("turn CHLAUTH rules on or off");
  if (kind == Kind::subscription) return check_subscription(request, before, after);
  PSGATE_CHECK(request.check(kind, name_of(object),
                             before == nullptr  ? rights::crt
                             : after == nullptr ? rights::dlt
                                                : rights::chg));
  if (after == nullptr) return {};
  // Whoever has authority on a new topic's name would gain it on the string.
  if (const auto* topic = std::get_if<broker::TopicDefinition>(after); topic != nullptr && before == nullptr) {
    return at(request.object, request.authorities().check_topic(request.caller.principal, topic->topic_string,
                                                                rights::pub | rights::sub));
  }
  if (kind == Kind::queue) PSGATE_CHECK(check_alias(request, before, *after));
  if (kind == Kind::queue) PSGATE_CHECK(check_remote_definition(request, before, *after));
  return check_named_queues(request, before, *after);
}

}  // namespace psgate::gateway::admin
