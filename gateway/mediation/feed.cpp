#include "gateway/mediation/feed.hpp"

#include "broker/queues/routing.hpp"
#include "broker/transaction.hpp"

namespace psgate::gateway::mediation {
namespace {

namespace rights = broker::rights;

constexpr std::string_view subscription_prefix = broker::names::mediation_subscription_prefix;

Result<broker::QueueView> check_subscription(const broker::Broker& broker, const Plan& plan) {
  const broker::Subscription* subscription = subscription_of(broker, plan.definition.name);
  broker::QueueView queue = queue_of(broker, plan);
  if (!queue || subscription->topic_string != plan.source.name) {
    return fail(Reason::no_subscription, "its subscription has been changed or removed; ALTER MEDIATION mends it");
  }
  PSGATE_CHECK(broker.authorities().check_pattern(principal_of(broker, plan), subscription->pattern(), rights::sub));
  return queue;
}

Result<broker::QueueView> check_queue(const broker::Broker& broker, const Plan& plan) {
  PSGATE_TRY(const broker::Route route, resolve_queue(broker.catalog(), {plan.source.name}));
  const broker::Queue& queue = *route.target;
  if (route.via || queue.is_temporary() || queue.is_command_queue() || queue.role() != broker::Queue::Role::none) {
    return fail(Reason::q_type_error, "{} is remote, temporary, or read by the gateway itself", plan.source.name);
  }
  if (plan.definition.strict_order && queue.is_shared()) {
    return fail(Reason::q_type_error, "{} is a shared queue, which needs ORDER(ANY)", queue.name());
  }
  if (route.named->definition().get_inhibited) {
    return fail(Reason::get_inhibited, "queue {} has GET(DISABLED)", plan.source.name);
  }
  PSGATE_CHECK(broker.authorities().check_queue(principal_of(broker, plan), route.named->definition(), rights::get));
  return route.target;
}

Status check_destination(const broker::Broker& broker, const broker::Principal& who, const End& to) {
  if (to.is_topic) return broker.authorities().check_topic(who, to.name, rights::pub);
  PSGATE_TRY(const broker::Route route, resolve_queue(broker.catalog(), {to.name}));
  // Whoever could put to the source would run commands as the mediation's user.
  if (route.target->role() != broker::Queue::Role::none) {
    return fail(Reason::q_type_error, "{} is the gateway's own, and no mediation may put there", route.target->name());
  }
  return broker.authorities().check_queue(who, route.named->definition(), rights::put);
}

broker::SubscriptionDefinition subscription_for(const broker::Broker& broker, const Plan& plan) {
  broker::SubscriptionDefinition wanted;
  wanted.name = std::string(subscription_prefix) + plan.definition.name;
  wanted.topic_string = plan.source.name;
  wanted.selector = plan.definition.selector;
  wanted.scope = plan.definition.scope;
  wanted.destination_class = broker::DestinationClass::managed;
  wanted.passes_correl_id = true;
  wanted.user = principal_of(broker, plan).user;
  wanted.owner = broker::Owner::fixed_user;
  return wanted;
}

}  // namespace

broker::Principal principal_of(const broker::Broker& broker, const Plan& plan) {
  const std::string& user = plan.definition.mca_user;
  return broker.authorities().acting_as(user.empty() ? std::string(broker::entities::nobody) : user);
}

broker::QueueView queue_of(const broker::Broker& broker, const Plan& plan) {
  if (plan.source.is_topic) {
    const broker::Subscription* subscription = subscription_of(broker, plan.definition.name);
    return subscription != nullptr ? broker.catalog().queue(subscription->terms->destination) : nullptr;
  }
  const auto route = resolve_queue(broker.catalog(), {plan.source.name});
  return route ? route->target : nullptr;
}

Result<broker::QueueView> check_source(const broker::Broker& broker, const Plan& plan) {
  PSGATE_TRY(broker::QueueView queue,
             plan.source.is_topic ? check_subscription(broker, plan) : check_queue(broker, plan));
  if (queue->definition().get_inhibited)
    return fail(Reason::get_inhibited, "queue {} has GET(DISABLED)", queue->name());
  return queue;
}

Status check_destinations(const broker::Broker& broker, const Plan& plan) {
  const broker::Principal who = principal_of(broker, plan);
  for (const End& to : plan.destinations()) PSGATE_CHECK(check_destination(broker, who, to));
  const std::string& exceptions = plan.definition.exception_queue;
  return exceptions.empty() ? Status() : check_destination(broker, who, {exceptions});
}

const broker::Subscription* subscription_of(const broker::Broker& broker, const std::string& mediation) {
  const std::string name = std::string(subscription_prefix) + mediation;
  const broker::Subscription* found = broker.subscriptions().find_by_name(name);
  const bool is_own = found != nullptr && owner_of(broker, name) != nullptr &&
                      found->terms->type == broker::SubscriptionType::admin &&
                      found->terms->destination_class == broker::DestinationClass::managed;
  return is_own ? found : nullptr;
}

const broker::MediationDefinition* owner_of(const broker::Broker& broker, std::string_view subscription) {
  if (!subscription.starts_with(subscription_prefix)) return nullptr;
  const auto* owner =
      broker.catalog().find<broker::MediationDefinition>(subscription.substr(subscription_prefix.size()));
  return owner != nullptr && owner->source.empty() ? owner : nullptr;
}

Status adapt_subscription(broker::Broker& broker, const std::string& mediation, const Plan* after, bool purges) {
  const broker::Subscription* present = subscription_of(broker, mediation);
  const bool is_wanted = after != nullptr && after->source.is_topic;
  if (present != nullptr && broker.subscriptions().holders(present->number) > 0) {
    return fail(Reason::mqrc_subscription_in_use, "an application has its subscription open; see DISPLAY SBSTATUS");
  }
  broker::CatchUp catch_up(broker.core());
  broker::Transaction transaction(broker);
  if (is_wanted && present == nullptr) {
    PSGATE_CHECK(transaction.subscribe(catch_up, subscription_for(broker, *after), 0));
    PSGATE_CHECK(transaction.send_retained(catch_up, {}));
  } else if (is_wanted) {
    const broker::SubscriptionDefinition wanted = subscription_for(broker, *after);
    broker::SubscriptionDefinition changed = present->definition();
    std::tie(changed.topic_string, changed.selector, changed.scope, changed.user) =
        std::tie(wanted.topic_string, wanted.selector, wanted.scope, wanted.user);
    PSGATE_CHECK(transaction.alter_subscription(std::move(changed)));
  } else if (present != nullptr) {
    const broker::QueueView queue = broker.catalog().queue(present->terms->destination);
    if (queue && queue->depth() > 0 && !purges) {
      return fail(Reason::q_not_empty,
                  "{} publication(s) wait for mediation {}; let it finish, or DELETE it with PURGE", queue->depth(),
                  mediation);
    }
    transaction.unsubscribe(present->number);
  }
  transaction.commit();
  return {};
}

}  // namespace psgate::gateway::mediation
