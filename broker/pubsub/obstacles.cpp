#include "broker/pubsub/obstacles.hpp"

namespace psgate::broker {

Result<Obstacle> obstacle_to(const Subscription& subscription, const PublicationFacts& facts) {
  if (subscription.definition.expires <= facts.now) return Obstacle::expired;
  if (subscription.plain_size < facts.blocked_before) return Obstacle::wildcard_blocked;
  if (!same_stream(subscription.definition.stream, facts.stream)) return Obstacle::stream;
  if (const Topics* tree = facts.tree_if_remote;
      tree != nullptr && (subscription.definition.scope == SubscriptionScope::q_mgr ||
                          tree->resolve(subscription.pattern().subtree()).sub_scope == Scope::q_mgr)) {
    return Obstacle::scope;
  }
  if (!subscription.selector) return Obstacle::none;
  PSGATE_TRY(const bool is_selected, subscription.selector->selects(facts.properties, facts.content));
  return is_selected ? Obstacle::none : Obstacle::selector;
}

Result<Obstacle> obstacle_to_new(const Subscription& subscription, const PublicationFacts& facts,
                                 std::int32_t pub_level) {
  if (subscription.definition.publications == Publications::on_request) return Obstacle::on_request;
  if (subscription.definition.level > pub_level) return Obstacle::level;
  return obstacle_to(subscription, facts);
}

}  // namespace psgate::broker
