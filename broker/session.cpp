#include "broker/session.hpp"

#include <algorithm>

#include "broker/pubsub/publishing.hpp"

namespace psgate::broker {

Session::Session(Broker& broker, Principal principal)
    : principal(std::move(principal)), broker_(broker), id_(broker.ids.next()), unit_(broker) {
  broker_.sessions.emplace(id_, this);
}

Session::~Session() {
  broker_.sessions.erase(id_);
  back_out();
  while (!held_.empty()) release(*held_.begin());
  for (const auto& [id, queue] : deferred_) queue->settle_deferred(id, true);
}

Status Session::perform(bool syncpoint, const std::function<Status(UnitOfWork&)>& work) {
  if (const std::int32_t limit = broker_.catalog.queue_manager().max_uncommitted; syncpoint && uncommitted_ >= limit) {
    return refuse(Reason::syncpoint_limit_reached, "the unit of work already holds MAXUMSGS({}) messages", limit);
  }
  UnitOfWork own(broker_);
  UnitOfWork& unit = syncpoint ? unit_ : own;
  const auto mark = unit.mark();
  Status done = work(unit);
  if (!done) {
    unit.roll_back_to(mark);
  } else if (syncpoint) {
    if (uncommitted_++ == 0) unit_started_ = broker_.scheduler.now();
  } else {
    ticket_ = std::max(ticket_, own.commit());
  }
  return done;
}

void Session::commit() {
  uncommitted_ = 0;
  ticket_ = std::max(ticket_, unit_.commit());
}

void Session::back_out() {
  uncommitted_ = 0;
  unit_.back_out();
}

bool Session::is_settled() {
  awaits_memory_ = awaits_memory_ && !broker_.bodies.is_within_limit();
  return !awaits_memory_ && broker_.committer.is_past(ticket_);
}

void Session::await_settled(Task task) {
  Task settle = lifeline_.guard([this, task = std::move(task)]() mutable {
    broker_.committer.when_synced(ticket_, lifeline_.guard(std::move(task)));
  });
  std::exchange(awaits_memory_, false) ? broker_.bodies.when_within_limit(std::move(settle)) : settle();
}

Result<Principal> Session::acting_as(const std::optional<Principal>& alternate) const {
  if (!alternate) return principal;
  return broker_.authorities.check(principal, Kind::queue_manager, {}, rights::altusr).map([&] { return *alternate; });
}

Result<const Subscription*> Session::subscribe(SubscriptionDefinition definition, bool new_only, bool shares) {
  if (auto joined = join_topic_object(broker_.catalog, definition); !joined) return refused(joined);
  UnitOfWork unit(broker_);
  auto created = broker_.subscriptions.create(unit, std::move(definition), id_);
  if (!created) return created;
  const Subscription& subscription = **created;
  if (!new_only && subscription.definition.publications == Publications::all) {
    if (auto sent = send_retained(unit, {&subscription}); !sent) return refused(sent);
  }
  unit.commit();
  await_store();
  return hold(subscription.definition.number, shares).map([&] { return &subscription; });
}

Status Session::hold(std::uint64_t number, bool shares) {
  return broker_.subscriptions.hold(number, id_, shares).map([&] { held_.insert(number); });
}

void Session::release(std::uint64_t number) {
  held_.erase(held_.find(number));
  Subscriptions& subscriptions = broker_.subscriptions;
  subscriptions.release(number, id_);
  const Subscription* left = subscriptions.find(number);
  if (left != nullptr && left->definition.durable == Durable::no && subscriptions.holders(number) == 0) {
    unsubscribe(number);
  }
}

void Session::unsubscribe(std::uint64_t number) {
  if (broker_.subscriptions.find(number) == nullptr) return;  // It has expired, or gone with its queue.
  UnitOfWork unit(broker_);
  broker_.subscriptions.remove(unit, number);
  ticket_ = std::max(ticket_, unit.commit());
}

Status Session::settle_deferred(const MsgId& id, bool activate) {
  auto deferred = deferred_.extract(id);
  // JMS may settle it on another of its connections, and names no queue.
  for (auto other = broker_.sessions.begin(); !deferred && other != broker_.sessions.end(); ++other) {
    if (other->second->principal.user == principal.user) deferred = other->second->deferred_.extract(id);
  }
  if (!deferred || !deferred.mapped()->settle_deferred(id, activate)) {
    return refuse(Reason::no_msg_available, "no deferred message has that MsgId");
  }
  await_store();
  return {};
}

}  // namespace psgate::broker
