#include "gateway/nats/interest.hpp"

namespace psgate::gateway::nats {

Interest::Interest(broker::Broker& broker, broker::Task on_wider) : broker_(broker) {
  broker.subscriptions().for_each([this](const broker::Subscription& subscription) { count(subscription, true); });
  on_wider_ = std::move(on_wider);
  broker.on_subscription_change(std::bind_front(&Interest::count, this));
}

void Interest::count(const broker::Subscription& subscription, bool comes) {
  if (subscription.terms->scope == broker::SubscriptionScope::q_mgr) return;
  const auto [counted, is_new] = subscriptions_.try_emplace(Path::of_pattern(subscription.pattern()));
  if (!comes && --counted->second == 0) {
    subscriptions_.erase(counted);
    may_be_narrower_ = true;
  }
  if (comes) ++counted->second;
  const auto is_covered = [this](const std::string& filter) { return covers(filters_, filter); };
  if (is_new && on_wider_ && !std::ranges::all_of(filters_for({counted->first}, clusters_), is_covered)) on_wider_();
}

bool Interest::refresh(const Topology& topology) {
  std::set<Path> wanted;
  for (const auto& [path, count] : subscriptions_) wanted.insert(wanted.end(), path);
  const auto add_if_forced = [&](const broker::TopicDefinition& topic) {
    if (topic.proxy != broker::ProxySubscription::force) return;
    wanted.insert({topic.topic_string.empty() ? Path().tokens : Path::of_topic(topic.topic_string).tokens, true});
  };
  for (const auto& [name, topic] : broker_.catalog().all<broker::TopicDefinition>()) add_if_forced(topic);
  for (const Topology::ClusterTopic& topic : topology.cluster_topics()) add_if_forced(*topic.definition);
  clusters_ = topology.clusters_in_earshot();
  may_be_narrower_ = false;
  const std::vector<std::string> before = std::exchange(filters_, filters_for(wanted, clusters_));
  return before != filters_;
}

}  // namespace psgate::gateway::nats
