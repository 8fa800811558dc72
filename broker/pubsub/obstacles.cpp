#include "broker/pubsub/obstacles.hpp"

namespace psgate::broker {

Result<Obstacle> obstacle_to(const Subscription& subscription, const PublicationFacts& facts) {
  if (subscription.expires <= facts.now) return Obstacle::expired;
  if (subscription.plain_size < facts.blocked_before) return Obstacle::wildcard_blocked;
  if (!same_stream(subscription.terms->stream, facts.stream)) return Obstacle::stream;
  if (const Topics* tree = facts.tree_if_remote;
      tree != nullptr && (subscription.terms->scope == SubscriptionScope::q_mgr ||
                          tree->resolve(subscription.pattern().subtree()).sub_scope == Scope::q_mgr)) {
    return Obstacle::scope;
  }
  if (!subscription.terms->filter) return Obstacle::none;
  PSGATE_TRY(const bool is_selected, subscription.terms->filter->selects(facts.properties, facts.content));
  return is_selected ? Obstacle::none : Obstacle::selector;
}

Result<Obstacle> obstacle_to_new(const Subscription& subscription, const PublicationFacts& facts,
                                 std::int32_t pub_level) {
  if (subscription.terms->publications == Publications::on_request) return Obstacle::on_request;
  if (subscription.terms->level > pub_level) return Obstacle::level;
  return obstacle_to(subscription, facts);
}

}  // namespace psgate::broker
