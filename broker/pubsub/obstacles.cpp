#include "broker/pubsub/obstacles.hpp"

namespace psgate::broker {

Obstacle obstacle_to(const Subscription& subscription, const PublicationFacts& facts) {
  if (subscription.definition.expires <= facts.now) return Obstacle::expired;
  if (subscription.plain_size < facts.blocked_before) return Obstacle::wildcard_blocked;
  if (!same_stream(subscription.definition.stream, facts.stream)) return Obstacle::stream;
  if (const Topics* tree = facts.tree_if_remote;
      tree != nullptr && (subscription.definition.scope == SubscriptionScope::q_mgr ||
                          tree->resolve(subscription.pattern().subtree()).sub_scope == Scope::q_mgr)) {
    return Obstacle::scope;
  }
  return !subscription.selector || subscription.selector->selects(facts.properties) ? Obstacle::none
                                                                                    : Obstacle::selector;
}

Obstacle obstacle_to_new(const Subscription& subscription, const PublicationFacts& facts, std::int32_t pub_level) {
  if (subscription.definition.publications == Publications::on_request) return Obstacle::on_request;
  return subscription.definition.level > pub_level ? Obstacle::level : obstacle_to(subscription, facts);
}

}  // namespace psgate::broker
