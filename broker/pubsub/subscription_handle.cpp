#include "broker/pubsub/subscription_handle.hpp"

#include "broker/core.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {
namespace {

using Wanted = SubscriptionDefinition;

Result<Wanted> joined(const Catalog& catalog, Wanted wanted) {
  return join_topic_object(catalog, wanted).map([&] { return std::move(wanted); });
}

Status check_may_subscribe(const Core& core, const Principal& who, const Wanted& wanted) {
  if (auto allowed = core.authorities.check_pattern(who, pattern_of(wanted), rights::sub); !allowed) return allowed;
  if (wanted.destination_class == DestinationClass::managed) return {};
  return core.authorities.check_destination(who, {wanted.destination, wanted.destination_q_mgr});
}

Status check_group(const Core& core, const Wanted& wanted) {
  if (!wanted.grouped) return {};
  for (const Subscription* other : core.subscriptions.find_by_destination(
           {wanted.destination, wanted.destination_q_mgr}, wanted.correl_id, wanted.topic_string)) {
    if (other->terms->grouped && other->number != wanted.number) {
      return fail(Reason::duplicate_group_sub, "the group has a subscription to '{}' already", wanted.topic_string);
    }
  }
  return {};
}

// `after` has no topic string if the application gave none, and then that stays.
Status check_alterable(const Wanted& before, const Wanted& after) {
  const bool names_topic = !after.topic_string.empty();
  const struct {
    bool differs;
    Reason reason;
    std::string_view what;
  } rules[] = {
      {before.durable != after.durable, Reason::durability_not_alterable, "durability"},
      {before.destination_class != after.destination_class, Reason::dest_class_not_alterable, "kind of queue"},
      {names_topic && (before.topic_string != after.topic_string || before.wildcards != after.wildcards),
       Reason::topic_not_alterable, "topic"},
      {before.selector != after.selector, Reason::selector_not_alterable, "selector"},
      {before.level != after.level, Reason::sublevel_not_alterable, "SubLevel"},
      {before.grouped != after.grouped || (before.grouped && before.correl_id != after.correl_id),
       Reason::grouping_not_alterable, "group"},
      {before.scope != after.scope, Reason::alter_sub_error, "scope"},
  };
  for (const auto& rule : rules) {
    if (rule.differs) return fail(rule.reason, "the {} of subscription '{}' cannot change", rule.what, before.name);
  }
  return {};
}

Wanted altered(Wanted subscription, const Wanted& wanted) {
  subscription.user = wanted.user;
  subscription.owner = wanted.owner;
  subscription.user_data = wanted.user_data;
  subscription.accounting_token = wanted.accounting_token;
  subscription.appl_identity_data = wanted.appl_identity_data;
  subscription.priority = wanted.priority;
  subscription.publications = wanted.publications;
  subscription.expiry_tenths = wanted.expiry_tenths;
  subscription.expires = wanted.expires;
  if (!wanted.sends_own_id()) {
    subscription.correl_id = wanted.correl_id;
    subscription.passes_correl_id = wanted.passes_correl_id;
  }
  if (!wanted.destination.empty()) {
    subscription.destination = wanted.destination;
    subscription.destination_q_mgr = wanted.destination_q_mgr;
  }
  return subscription;
}

Result<std::uint64_t> create(Session& session, const Principal& who, const SubscribeRequest& request) {
  const Core& core = session.core();
  const auto wanted = joined(core.catalog, request.wanted);
  if (!wanted) return failure_of(wanted);
  if (wanted->destination_class == DestinationClass::provided && wanted->destination.empty()) {
    return fail(Reason::invalid_destination, "a subscription needs a queue, or MQSO_MANAGED");
  }
  return check_may_subscribe(core, who, *wanted)
      .and_then([&] { return check_group(core, *wanted); })
      .and_then([&] { return session.subscribe(request.wanted, request.new_only, request.shares); })
      .map([](const Subscription* created) { return created->number; });
}

Status check_may_open(const Core& core, const Principal& who, const Wanted& existing) {
  if (existing.queued) {
    return fail(Reason::invalid_subscription, "subscription '{}' was made by a RegSub command", existing.name);
  }
  if (existing.owner == Owner::fixed_user && existing.user != who.user) {
    return fail(Reason::identity_mismatch, "subscription '{}' belongs to user '{}'", existing.name, existing.user);
  }
  const auto allowed = [&](Rights needed) { return core.authorities.check_pattern(who, pattern_of(existing), needed); };
  return existing.user == who.user && allowed(rights::sub) ? Status() : allowed(rights::resume);
}

Status alter(Session& session, const Principal& who, Wanted after) {
  Core& core = session.core();
  UnitOfWork unit(core);
  return check_may_subscribe(core, who, after)
      .and_then([&] { return check_group(core, after); })
      .and_then([&] { return core.subscriptions.alter(unit, std::move(after)); })
      .map([&](const Subscription*) {
        unit.commit();
        session.await_store();
      });
}

Result<std::uint64_t> reopen(Session& session, const Principal& who, const SubscribeRequest& request,
                             const Wanted& existing) {
  const Core& core = session.core();
  const std::uint64_t number = existing.number;
  if (auto allowed = check_may_open(core, who, existing); !allowed) return failure_of(allowed);
  const bool is_in_use = core.subscriptions.holders(number) > 0;
  if (request.alter) {
    const auto wanted = joined(core.catalog, request.wanted);
    if (!wanted) return failure_of(wanted);
    const Status alterable = check_alterable(existing, *wanted);
    if (!alterable && is_in_use) {
      return fail(Reason::mqrc_subscription_in_use, "it is open already, and {}", alterable.error().detail);
    }
    if (!alterable) return failure_of(alterable);
    if (auto done = is_in_use ? Status() : alter(session, who, altered(existing, *wanted)); !done)
      return failure_of(done);
  } else if (!request.wanted.destination.empty() && request.wanted.destination != existing.destination) {
    return fail(Reason::invalid_destination, "subscription '{}' uses queue {}", existing.name, existing.destination);
  }
  return session.hold(number, request.shares).map([&] { return number; });
}

Result<std::uint64_t> open_by_name(Session& session, const Principal& who, const SubscribeRequest& request) {
  const std::string& name = request.wanted.name;
  const Subscription* existing = name.empty() ? nullptr : session.core().subscriptions.find_by_name(name);
  if (existing == nullptr) {
    if (request.create) return create(session, who, request);
    return fail(Reason::no_subscription, "there is no subscription '{}'", name);
  }
  if (request.resume || request.alter) return reopen(session, who, request, Wanted(existing->definition()));
  return fail(Reason::sub_already_exists, "subscription '{}' already exists", name);
}

}  // namespace

Result<std::unique_ptr<SubscriptionHandle>> SubscriptionHandle::open(Session& session, SubscribeRequest request) {
  const auto who = session.acting_as(request.alternate);
  if (!who) return failure_of(who);
  request.wanted.user = who->user;
  request.wanted.type = SubscriptionType::api;
  return open_by_name(session, *who, request).map([&](std::uint64_t number) {
    return std::unique_ptr<SubscriptionHandle>(new SubscriptionHandle(session, number, true));
  });
}

Result<std::unique_ptr<SubscriptionHandle>> SubscriptionHandle::visit(Session& session,
                                                                      const std::array<std::uint8_t, 24>& sub_id,
                                                                      const std::optional<Principal>& alternate) {
  const auto who = session.acting_as(alternate);
  if (!who) return failure_of(who);
  const Subscription* found = session.core().subscriptions.find_by_id(sub_id);
  if (found == nullptr) return fail(Reason::no_subscription, "no subscription has that SubId");
  PSGATE_CHECK(check_may_open(session.core(), *who, found->definition()));
  return std::unique_ptr<SubscriptionHandle>(new SubscriptionHandle(session, found->number, false));
}

Result<const Subscription*> SubscriptionHandle::subscription() const {
  if (const Subscription* found = session_.core().subscriptions.find(number_)) return found;
  return fail(Reason::no_subscription, "the subscription has expired, or gone with its queue");
}

Result<std::size_t> SubscriptionHandle::request_publications() {
  const auto subscriber = subscription();
  if (!subscriber) return failure_of(subscriber);
  if (auto sent = session_.send_retained(**subscriber); !sent || *sent > 0) return sent;

  return fail(Reason::mqrc_no_retained_msg, "no retained publication matches '{}'", (*subscriber)->topic_string);
}

Status SubscriptionHandle::remove() {
  if (session_.core().subscriptions.holders(number_) > (holds_ ? 1U : 0U)) {
    return fail(Reason::mqrc_subscription_in_use, "others have the subscription open");
  }
  session_.unsubscribe(number_);
  return {};
}

}  // namespace psgate::broker
