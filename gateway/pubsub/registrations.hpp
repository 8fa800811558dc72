// Finding and describing the subscriptions that commands have made.
#pragma once

#include "gateway/pubsub/request.hpp"

namespace psgate::gateway {

using Registrations = std::vector<const broker::Subscription*>;

// All of the subscriber's on the request's stream.
[[nodiscard]] Registrations registrations_of(const CommandRequest& request, const Identity& subscriber);
// The one with this topic, compared as text, and the request's subscription point and filter. These two give null if
// there is none.
[[nodiscard]] const broker::Subscription* find_registration(const CommandRequest& request, const Identity& subscriber,
                                                            const std::string& topic);
[[nodiscard]] Checked<const broker::Subscription*> find_named_registration(const CommandRequest& request);

// Without those that can get nothing but what the broker publishes about itself.
[[nodiscard]] Registrations in_topic_tree(Registrations registrations);

[[nodiscard]] Checked<void> check_owner(const CommandRequest& request,
                                        const broker::SubscriptionDefinition& registration);

// For FullResp.
[[nodiscard]] codec::Command describe_registration(const CommandRequest& request,
                                                   const broker::SubscriptionDefinition& registration);

}  // namespace psgate::gateway
