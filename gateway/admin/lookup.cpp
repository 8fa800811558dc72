#include "gateway/admin/lookup.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "codec/text.hpp"

namespace psgate::gateway::admin {

broker::Principal principal_named(const broker::Catalog& catalog, const std::string& name) {
  const bool exists = catalog.find<broker::UserDefinition>(name) != nullptr;
  return {name, exists ? broker::Trust::authenticated : broker::Trust::assigned};
}

void unjoin_topic_object(const broker::Catalog& catalog, broker::SubscriptionDefinition& subscription) {
  if (auto own = own_topic_string(catalog, subscription)) {
    subscription.topic_string = std::move(*own);
  } else {
    subscription.topic_object.clear();
  }
}

Result<const broker::Subscription*> find_subscription(Request& request) {
  const broker::Broker& broker = request.broker();
  PSGATE_TRY(const std::string id, request.take<std::string>(*find_attribute(broker::Kind::subscription, "SUBID"), ""));
  if (id.empty()) {
    PSGATE_TRY(const std::string name, request.name());
    if (const broker::Subscription* named = broker.subscriptions().find_by_name(name)) return named;
    return fault(request.object, Reason::no_subscription, "there is no subscription {}", codec::quoted(name));
  }
  codec::ByteArray<24> bytes{};
  std::ranges::copy(id.substr(0, bytes.size()), bytes.begin());
  if (const broker::Subscription* found = broker.subscriptions().find_by_id(bytes)) return found;
  return fault(request.object, Reason::no_subscription, "no subscription has that SUBID");
}

Status check_on_subscription(const Request& request, const broker::Pattern& pattern, broker::Rights needed) {
  if (request.authorities().check_pattern(request.caller.principal, pattern, needed)) return {};
  return fault(request.object, Reason::not_authorized, "user '{}' needs +{} on the topic of that subscription",
               request.caller.principal.user, fmt::join(broker::names_of(needed), " +"));
}

Result<Subscriptions> find_subscriptions(Request& request) {
  const NamePattern pattern(request.object.values ? single_value(request.object).value_or("") : "");
  if (!pattern.is_generic()) {
    PSGATE_TRY(const broker::Subscription* one, find_subscription(request));
    PSGATE_CHECK(check_on_subscription(request, one->pattern(), broker::rights::dsp));
    return Subscriptions{{one->number}, false};
  }
  return Subscriptions{request.broker().subscriptions().numbers(), true, pattern.start()};
}

const broker::Subscription* Subscriptions::at(std::size_t index, const broker::Broker& broker,
                                              const broker::Principal& caller) const {
  const broker::Subscription* found = visible_subscription(broker, caller, numbers[index]);
  return found != nullptr && found->name.starts_with(start) ? found : nullptr;
}

const broker::Subscription* visible_subscription(const broker::Broker& broker, const broker::Principal& caller,
                                                 std::uint64_t number) {
  const broker::Subscription* found = broker.subscriptions().find(number);
  return found != nullptr && broker.authorities().check_pattern(caller, found->pattern(), broker::rights::dsp)
             ? found
             : nullptr;
}

}  // namespace psgate::gateway::admin
