#include "broker/pubsub/fan_out.hpp"

#include <algorithm>

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/pubsub/topic_check.hpp"
#include "broker/queues/enqueue.hpp"

namespace psgate::broker {
namespace {

bool is_remote(const Entry& entry) { return !entry.content().provenance.origin.empty(); }

// One subscriber's copy.
struct Copy {
  const Subscription* subscription;
  TopicPolicy policy;
  std::vector<std::string> topics;
};

std::string topic_as_known(const std::string& topic, const Subscription& subscription) {
  return topic.substr(std::min(topic.size(), static_cast<std::size_t>(subscription.prefix_size)));
}

Entry entry_for(Core& core, const Entry& original, const Subscription& subscription, Delivery delivery) {
  const CompiledTerms& wants = *subscription.terms;
  delivery.style = wants.style;
  Envelope envelope{
      .msg_id = {core.ids.next_id()},
      .correl_id = wants.passes_correl_id ? original.envelope.correl_id : core.subscriptions.correl_id_of(subscription),
      .expires = original.envelope.expires,
      .priority = original.envelope.priority,
      .persistence = wants.persistence == Persistence::as_parent ? original.envelope.persistence : wants.persistence};
  if (wants.priority != SubscriptionTerms::priority_as_published) {
    envelope.priority = static_cast<std::int8_t>(wants.priority);
  }
  return {original.message, envelope, core.deliveries.share(std::move(delivery)), {}, core.scheduler.now()};
}

// The subscriber's authority over its queue was checked when it subscribed.
Status send(UnitOfWork& unit, const Address& address, Entry entry) {
  const auto route = resolve_destination(unit.core().catalog, address);
  if (!route) return failure_of(route);
  if (route->target->is_temporary()) entry.envelope.persistence = Persistence::no;
  return enqueue(unit, *route, std::move(entry));
}

bool must_reach(const Subscription& subscription, const TopicPolicy& policy, const Entry& publication) {
  const MustReach rule =
      publication.envelope.persistent() ? policy.persistent_delivery : policy.non_persistent_delivery;
  return rule == MustReach::all || (rule == MustReach::all_durable && subscription.terms->durable == Durable::yes);
}

Status deliver_copy(UnitOfWork& unit, const Entry& original, Copy copy) {
  Core& core = unit.core();
  const Subscription& subscription = *copy.subscription;
  const Delivery& facts = *original.delivery;
  const Entry entry = entry_for(core, original, subscription,
                                {.topics = std::move(copy.topics),
                                 .stream = facts.stream,
                                 .retained = facts.retained,
                                 .suppress_reply_to = facts.suppress_reply_to});
  const Address destination = subscription.destination();
  const auto sent = send(unit, destination, entry);
  if (sent) {
    ++subscription.deliveries;
    ++core.statistics.deliveries;
    core.statistics.delivered.add(entry.envelope.persistent(), entry.message->size());
    subscription.last_delivery = entry.arrived;
    return {};
  }

  Entry undelivered = entry;
  apply_defaults(undelivered.envelope, QueueDefinition{.default_persistent = original.envelope.persistent()});
  const bool kept =
      copy.policy.dead_lettering == Gate::enabled && dead_letter(unit, undelivered, destination, sent.error());
  if (!kept && must_reach(subscription, copy.policy, original)) {
    return fail(Reason::publication_failure, "no subscriber got it, because one could not: {} (reason {})",
                sent.error().detail, static_cast<std::int32_t>(sent.error().reason));
  }
  unit.add(steps::Undelivered{destination.queue, kept, sent.error().reason, sent.error().detail});
  return {};
}

struct Unjudged {
  const Subscription* subscription;
  Error cause;
};

// They go without the publication, unless the topic says that one of them must not miss it. A dead letter would not
// do, since whoever sent that on would pass by the filter.
Status pass_over(Core& core, const Offer& offer, const std::vector<Unjudged>& unjudged) {
  if (unjudged.empty()) return {};
  note_unjudged(core, offer, *unjudged.front().subscription, unjudged.size(), unjudged.front().cause);
  for (const auto& [subscription, cause] : unjudged) {
    if (!must_reach(*subscription, offer.policy(), offer.entry())) continue;
    return fail(cause.reason, "no subscriber got it, because a filter cannot judge it: {}", cause.detail);
  }
  return {};
}

// Only those at the highest SubLevel that the publication has not yet passed.
Result<std::vector<const Subscription*>> takers_of(Core& core, const Offer& offer, const PublishOptions& options) {
  auto takers = core.subscriptions.matching(offer.topic());
  std::vector<Unjudged> unjudged;
  std::erase_if(takers, [&](const Subscription* subscription) {
    if (options.is_own && options.is_own(*subscription)) return true;
    if (subscription->terms->is_proxy && (options.local || offer.policy().pub_scope == Scope::q_mgr)) return true;
    auto obstacle = obstacle_to_new(*subscription, offer.facts(), offer.entry().content().provenance.pub_level);
    if (obstacle) return *obstacle != Obstacle::none;
    unjudged.push_back({subscription, std::move(obstacle).error()});
    return true;
  });
  std::int32_t highest = 0;
  for (const Subscription* taker : takers) highest = std::max(highest, taker->terms->level);
  std::erase_if(takers, [&](const Subscription* taker) { return taker->terms->level < highest; });
  std::erase_if(unjudged, [&](const Unjudged& one) { return one.subscription->terms->level < highest; });
  PSGATE_CHECK(pass_over(core, offer, unjudged));
  return takers;
}

class Copies {
 public:
  void add(const Subscription& subscription, const Offer& offer) {
    std::string topic = topic_as_known(offer.topic(), subscription);
    if (subscription.terms->grouped) {
      const auto [group, is_new] =
          groups_.try_emplace({subscription.destination(), subscription.correl_id}, all.size());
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
  Core& core = unit.core();
  const MustReach rule = core.topics.resolve(delivery.topics.front()).non_persistent_delivery;
  const Status sent = core.outbox.put(unit, original, std::move(delivery));
  if (sent) return {};
  if (original.envelope.persistent() || rule != MustReach::all_available) {
    return fail(Reason::publication_failure, "no subscriber got it, because {}", sent.error().detail);
  }
  core.warn("a non-persistent publication was not sent to other gateways", sent.error());
  return {};
}

[[gnu::cold]] void show(UnitOfWork& unit, Entry publication, const ToTopics& to, const PublishOptions& options) {
  publication.delivery = share(Delivery{.topics = to.topics, .stream = to.stream, .retained = options.retain});
  publication.arrived = unit.core().scheduler.now();
  unit.add(steps::Show{std::move(publication)});
}

}  // namespace

Offer::Offer(Core& core, Entry entry)
    : core_(core),
      entry_(std::move(entry)),
      content_([this](esql::Part part) {
        if (part == esql::Part::body) ++core_.statistics.bodies_read;
        return core_.formats.fields_of(entry_, part);
      }),
      facts_{.now = core.scheduler.now(),
             .properties = core.formats.properties_of(entry_),
             .content = content_,
             .tree_if_remote = is_remote(entry_) ? &core.topics : nullptr} {}

void Offer::turn_to(Shared<Delivery> on_topic) {
  entry_.delivery = std::move(on_topic);
  policy_ = core_.topics.resolve(topic());
  content_.turn_to_another_topic();
  facts_.stream = entry_.delivery->stream;
  facts_.blocked_before = policy_.blocked_before;
}

Result<std::size_t> publish(UnitOfWork& unit, Entry original, const ToTopics& to, const PublishOptions& options) {
  Core& core = unit.core();
  original.grouping = nullptr;
  const bool is_from_elsewhere = is_remote(original), may_leave = !options.local && !is_from_elsewhere;
  Offer offer(core, std::move(original));
  Delivery abroad{.stream = to.stream,
                  .retained = options.retain,
                  .suppress_reply_to = options.suppress_reply_to,
                  .sharing = Sharing::publication};
  Copies copies;
  std::set<std::string_view> seen;
  for (const std::string& topic : to.topics) {
    if (to.topics.size() > 1 && !seen.insert(topic).second) continue;
    PSGATE_CHECK(check_topic_usable(core.catalog.queue_manager(), topic));
    Delivery facts{.topics = {topic}, .stream = to.stream, .suppress_reply_to = options.suppress_reply_to};
    offer.turn_to(share(facts));
    if (!options.only_retain) {
      if (offer.policy().publishing == Gate::disabled) {
        return fail(Reason::put_inhibited, "topic '{}' has PUB(DISABLED)", topic);
      }
      PSGATE_TRY(const auto takers, takers_of(core, offer, options));
      for (const Subscription* taker : takers) copies.add(*taker, offer);
      core.topics.note_publication(topic);
      // An intercepted publication is retained or shared only when it is published again and reaches the final level.
      if (!takers.empty() && takers.front()->terms->level > final_level) continue;
      if (may_leave && core.outbox.takes(topic, offer.policy())) abroad.topics.push_back(topic);
    }
    if (options.retain) {
      facts.retained = true;
      facts.sharing = may_leave ? Sharing::publication : Sharing::none;
      PSGATE_CHECK(core.retained.keep(unit, {offer.entry().message, offer.entry().envelope, share(std::move(facts))},
                                      is_from_elsewhere));
    }
  }
  if (options.only_retain) return 0;
  for (Copy& copy : copies.all) PSGATE_CHECK(deliver_copy(unit, offer.entry(), std::move(copy)));
  const std::size_t matched = copies.all.size() + (abroad.topics.empty() ? 0 : 1);
  if (!abroad.topics.empty()) PSGATE_CHECK(send_abroad(unit, offer.entry(), std::move(abroad)));
  if (core.on_publication) show(unit, offer.entry(), to, options);
  ++core.statistics.publications;
  if (matched == 0) ++core.statistics.unmatched;
  return matched;
}

Status deliver(UnitOfWork& unit, const Offer& offer, const Subscription& subscription) {
  return deliver_copy(unit, offer.entry(),
                      {&subscription, offer.policy(), {topic_as_known(offer.topic(), subscription)}});
}

void note_unjudged(Core& core, const Offer& offer, const Subscription& first, std::size_t count, const Error& cause) {
  core.statistics.unjudged += count;
  core.warn(fmt::format("a publication on '{}' cannot be judged by the filter of a subscription to {}{}", offer.topic(),
                        first.terms->destination, count > 1 ? fmt::format(", nor by {} more", count - 1) : ""),
            cause);
}

}  // namespace psgate::broker
