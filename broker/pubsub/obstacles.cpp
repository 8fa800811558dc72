#include "broker/pubsub/obstacles.hpp"

namespace psgate::broker {

Obstacle obstacle_to(const Subscription& subscription, const Occasion& occasion) {
  if (subscription.definition.expires <= occasion.now) return Obstacle::expired;
  if (subscription.plain_size < occasion.blocked_before) return Obstacle::wildcard_blocked;
  if (!same_stream(subscription.definition.stream, occasion.stream)) return Obstacle::stream;
  if (const Topics* tree = occasion.tree_if_remote;
      tree != nullptr && (subscription.definition.scope == SubscriptionScope::q_mgr ||
                          tree->resolve(subscription.pattern().subtree()).sub_scope == Scope::q_mgr)) {
    return Obstacle::scope;
  }
  return !subscription.selector || subscription.selector->selects(occasion.properties) ? Obstacle::none
                                                                                       : Obstacle::selector;
}

Obstacle obstacle_to_new(const Subscription& subscription, const Occasion& occasion, std::int32_t pub_level) {
  if (subscription.definition.publications == Publications::on_request) return Obstacle::on_request;
  return subscription.definition.level > pub_level ? Obstacle::level : obstacle_to(subscription, occasion);
}

}  // namespace psgate::broker
