// What a mediation needs of the broker: a queue to take from, places to put, and the authority for both.
#pragma once

#include "broker/broker.hpp"
#include "gateway/mediation/plan.hpp"

namespace psgate::gateway::mediation {

[[nodiscard]] broker::Principal principal_of(const broker::Broker& broker, const Plan& plan);

// Its SOURCE, or the queue of its subscription. Null if there is none.
[[nodiscard]] broker::QueueView queue_of(const broker::Broker& broker, const Plan& plan);
// The same, if it may take from there now.
[[nodiscard]] Result<broker::QueueView> check_source(const broker::Broker& broker, const Plan& plan);
// What would fail for every message, and so must not send them all to the exception queue.
[[nodiscard]] Status check_destinations(const broker::Broker& broker, const Plan& plan);

// A mediation from a topic has a durable subscription, whose name is made from its own.
[[nodiscard]] const broker::Subscription* subscription_of(const broker::Broker& broker, const std::string& mediation);
// Null unless the subscription is a mediation's.
[[nodiscard]] const broker::MediationDefinition* owner_of(const broker::Broker& broker, std::string_view subscription);
// Makes, changes or ends the subscription, just before the definition changes. `after` is null for a deletion. It does
// not end one that has messages waiting, unless it `purges`.
[[nodiscard]] Status adapt_subscription(broker::Broker& broker, const std::string& mediation, const Plan* after,
                                        bool purges);

}  // namespace psgate::gateway::mediation
