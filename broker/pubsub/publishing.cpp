#include "broker/pubsub/publishing.hpp"

#include <algorithm>

#include "broker/broker.hpp"
#include "broker/pubsub/topic_check.hpp"
#include "broker/queues/routing.hpp"

namespace psgate::broker {
namespace {

constexpr std::int32_t final_level = 1;  // Subscribers above it intercept.

bool same_stream(std::string_view one, std::string_view other) { return one.empty() || other.empty() || one == other; }

bool is_remote(const Entry& entry) { return !entry.content().provenance.origin.empty(); }

class Offer {
 public:
  Offer(const Broker& broker, Entry entry)
      : entry_(std::move(entry)),
        policy_(broker.topics.resolve(topic())),
        occasion_{entry_.delivery->stream, policy_.blocked_before, broker.scheduler.now(),
                  broker.formats.properties_of(entry_), is_remote(entry_) ? &broker.topics : nullptr} {}
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;

  [[nodiscard]] const Entry& entry() const { return entry_; }
  [[nodiscard]] const std::string& topic() const { return entry_.delivery->topics.front(); }
  [[nodiscard]] const ResolvedTopic& policy() const { return policy_; }
  [[nodiscard]] const Occasion& occasion() const { return occasion_; }

 private:
  Entry entry_;
  ResolvedTopic policy_;
  Occasion occasion_;
};

// One subscriber's copy.
struct Copy {
  const Subscription* subscription;
  TopicPolicy policy;
  std::vector<std::string> topics;
};

std::string topic_as_known(const std::string& topic, const Subscription& subscription) {
  return topic.substr(std::min(topic.size(), static_cast<std::size_t>(subscription.definition.prefix_size)));
}

Entry entry_for(Broker& broker, const Entry& original, const Subscription& subscription, Delivery delivery) {
  const SubscriptionDefinition& wants = subscription.definition;
  delivery.style = subscription.style;
  Envelope envelope{
      .msg_id = {broker.ids.next_id()},
      .correl_id = correl_id_of(broker, wants),
      .expires = original.envelope.expires,
      .priority = original.envelope.priority,
      .persistence = wants.persistence == Persistence::as_parent ? original.envelope.persistence : wants.persistence};
  if (wants.priority != SubscriptionDefinition::priority_as_published) {
    envelope.priority = static_cast<std::int8_t>(wants.priority);
  }
  return {original.message, envelope, broker.deliveries.share(std::move(delivery)), {}, broker.scheduler.now()};
}

// Fails only if the topic says that this subscriber must not miss the publication.
Status deliver(UnitOfWork& unit, const Entry& original, Copy copy) {
  Broker& broker = unit.broker();
  const Subscription& subscription = *copy.subscription;
  const Delivery& facts = *original.delivery;
  const Entry entry = entry_for(broker, original, subscription,
                                {.topics = std::move(copy.topics),
                                 .stream = facts.stream,
                                 .retained = facts.retained,
                                 .suppress_reply_to = facts.suppress_reply_to});
  const Address destination = subscription.destination();
  const auto sent = send(unit, destination, entry);
  if (sent) {
    ++subscription.deliveries;
    ++broker.statistics.deliveries;
    subscription.last_delivery = entry.arrived;
    return {};
  }

  Entry undelivered = entry;
  apply_defaults(undelivered.envelope, QueueDefinition{.default_persistent = original.envelope.persistent()});
  const bool kept =
      copy.policy.dead_lettering == Gate::enabled && dead_letter(unit, undelivered, destination, sent.error().reason);
  const MustReach rule =
      original.envelope.persistent() ? copy.policy.persistent_delivery : copy.policy.non_persistent_delivery;
  if (!kept &&
      (rule == MustReach::all || (rule == MustReach::all_durable && subscription.definition.durable == Durable::yes))) {
    return refuse(Reason::publication_failure, "no subscriber got it, because one could not: {} (reason {})",
                  sent.error().detail, static_cast<std::int32_t>(sent.error().reason));
  }
  unit.add(
      [&broker, kept, queue = destination.queue, cause = sent.error()] {
        broker.warn(fmt::format("a publication for {} was {}", queue, kept ? "dead-lettered" : "not delivered"), cause);
      },
      {});
  return {};
}

// Only those at the highest SubLevel that the publication has not yet passed.
std::vector<const Subscription*> takers_of(const Broker& broker, const Offer& offer, const PublishOptions& options) {
  auto takers = broker.subscriptions.matching(offer.topic());
  std::erase_if(takers, [&](const Subscription* subscription) {
    return (options.is_own && options.is_own(*subscription)) ||
           obstacle_to_new(*subscription, offer.occasion(), offer.entry().content().provenance.pub_level) !=
               Obstacle::none;
  });
  std::int32_t highest = 0;
  for (const Subscription* taker : takers) highest = std::max(highest, taker->definition.level);
  std::erase_if(takers, [&](const Subscription* taker) { return taker->definition.level < highest; });
  return takers;
}

class Copies {
 public:
  void add(const Subscription& subscription, const Offer& offer) {
    const SubscriptionDefinition& wants = subscription.definition;
    std::string topic = topic_as_known(offer.topic(), subscription);
    if (wants.grouped) {
      const auto [group, is_new] = groups_.try_emplace({subscription.destination(), wants.correl_id}, all.size());
      if (!is_new) {
        Copy& shared = all[group->second];
        if (shared.topics.back() != topic) shared.topics.push_back(std::move(topic));
        // Of overlapping subscriptions, the most specific one says how the copy looks.
        if (subscription.plain_size > shared.subscription->plain_size) shared.subscription = &subscription;
        return;
      }
    }
    all.push_back({&subscription, offer.policy(), {std::move(topic)}});
  }

  std::vector<Copy> all;

 private:
  std::map<std::pair<Address, CorrelId>, std::size_t> groups_;
};

// Other gateways count as one durable subscriber, but a persistent publication must always reach them.
Status send_abroad(UnitOfWork& unit, const Entry& original, Delivery delivery) {
  Broker& broker = unit.broker();
  const MustReach rule = broker.topics.resolve(delivery.topics.front()).non_persistent_delivery;
  const Status sent = broker.outbox.put(unit, original, std::move(delivery));
  if (sent) return {};
  if (original.envelope.persistent() || rule != MustReach::all_available) {
    return refuse(Reason::publication_failure, "no subscriber got it, because {}", sent.error().detail);
  }
  broker.warn("a non-persistent publication was not sent to other gateways", sent.error());
  return {};
}

Result<std::size_t> try_publish(UnitOfWork& unit, Publication& publication) {
  Broker& broker = unit.broker();
  if (publication.topics.empty()) return refuse(Reason::topic_string_error, "a publication needs a topic");
  Entry& original = publication.entry;
  original.grouping = nullptr;
  if (original.envelope.priority == Envelope::priority_as_destination ||
      original.envelope.persistence == Persistence::as_destination) {
    apply_defaults(original.envelope, broker.topics.resolve(publication.topics.front()));
  }
  const PublishOptions& options = publication.options;
  Delivery abroad{.stream = publication.stream,
                  .retained = options.retain,
                  .suppress_reply_to = options.suppress_reply_to,
                  .sharing = Sharing::publication};
  Copies copies;
  std::set<std::string_view> seen;
  for (const std::string& topic : publication.topics) {
    if (publication.topics.size() > 1 && !seen.insert(topic).second) continue;
    if (auto valid = check_topic_usable(broker.catalog.queue_manager(), topic); !valid) return refused(valid);
    Delivery facts{
        .topics = {topic}, .stream = publication.stream, .suppress_reply_to = publication.options.suppress_reply_to};
    original.delivery = share(facts);
    const Offer offer(broker, original);
    if (offer.policy().publishing == Gate::disabled) {
      return refuse(Reason::put_inhibited, "topic '{}' has PUB(DISABLED)", topic);
    }
    const auto takers = takers_of(broker, offer, publication.options);
    for (const Subscription* taker : takers) copies.add(*taker, offer);
    broker.topics.note_publication(topic);

    // An intercepted publication is retained or shared only when it is published again and reaches the final level.
    if (!takers.empty() && takers.front()->definition.level > final_level) continue;
    const bool may_leave = !options.local && !is_remote(original);
    if (may_leave && broker.outbox.takes(topic, offer.policy())) abroad.topics.push_back(topic);
    if (options.retain) {
      facts.retained = true;
      facts.sharing = may_leave ? Sharing::publication : Sharing::none;
      broker.retained.keep(unit, {original.message, original.envelope, share(std::move(facts))});
    }
  }
  for (Copy& copy : copies.all) {
    if (auto delivered = deliver(unit, original, std::move(copy)); !delivered) return refused(delivered);
  }
  const std::size_t matched = copies.all.size() + (abroad.topics.empty() ? 0 : 1);
  if (auto sent = abroad.topics.empty() ? Status() : send_abroad(unit, original, std::move(abroad)); !sent) {
    return refused(sent);
  }
  ++broker.statistics.publications;
  if (matched == 0) ++broker.statistics.unmatched;
  return matched;
}

}  // namespace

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

Result<std::size_t> publish(UnitOfWork& unit, Publication publication) {
  const auto mark = unit.mark();
  auto matched = try_publish(unit, publication);
  if (!matched) unit.roll_back_to(mark);
  return matched;
}

Result<std::size_t> send_retained(UnitOfWork& unit, const std::vector<const Subscription*>& subscriptions,
                                  const std::optional<Pattern>& only) {
  Broker& broker = unit.broker();
  PatternIndex subscribed;
  std::map<std::uint64_t, Entry> candidates;  // In the order of publication.
  const auto consider = [&](const Pattern& pattern) {
    for (const Entry& entry : broker.retained.matching(pattern)) candidates.emplace(entry.sequence, entry);
  };
  for (std::size_t index = 0; index < subscriptions.size(); ++index) {
    if (subscriptions[index]->definition.level > final_level) continue;
    subscribed.insert(subscriptions[index]->pattern(), index);
    if (!only) consider(subscriptions[index]->pattern());
  }
  if (only) consider(*only);

  const auto mark = unit.mark();
  std::size_t sent = 0;
  for (auto& [sequence, entry] : candidates) {
    const Offer offer(broker, std::move(entry));
    std::vector<PatternIndex::Key> takers;
    subscribed.match(offer.topic(), takers);
    std::erase_if(takers, [&](std::size_t index) {
      return obstacle_to(*subscriptions[index], offer.occasion()) != Obstacle::none;
    });
    if (takers.empty()) continue;
    const Subscription& taker = *subscriptions[std::ranges::min(takers)];
    const auto delivered =
        deliver(unit, offer.entry(), {&taker, offer.policy(), {topic_as_known(offer.topic(), taker)}});
    if (!delivered) {
      unit.roll_back_to(mark);
      return refused(delivered);
    }
    ++sent;
  }
  return sent;
}

Status delete_retained(UnitOfWork& unit, const Pattern& pattern, std::string_view stream, bool local) {
  Broker& broker = unit.broker();
  const Pattern::Start start = pattern.start();
  for (const Entry& entry : broker.retained.matching(pattern)) {
    const std::string& topic = entry.delivery->topics.front();
    const bool blocked = !start.is_whole && start.text.size() < broker.topics.resolve(topic).blocked_before;
    if (blocked || !same_stream(stream, entry.delivery->stream)) continue;
    if (auto forgotten = forget_retained(unit, entry, local); !forgotten) return forgotten;
  }
  return {};
}

Status forget_retained(UnitOfWork& unit, const Entry& retained, bool local) {
  Broker& broker = unit.broker();
  const std::string& topic = retained.delivery->topics.front();
  broker.retained.forget(unit, topic);
  if (local || !broker.outbox.takes(topic, broker.topics.resolve(topic))) return {};
  const Entry notice = broker.admit({.envelope = {.priority = 0, .persistence = Persistence::yes}});
  return broker.outbox.put(unit, notice, {.topics = {topic}, .sharing = Sharing::deletion});
}

}  // namespace psgate::broker
