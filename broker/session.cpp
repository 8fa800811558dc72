#include "broker/session.hpp"

#include <algorithm>

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

Session::Session(Broker& broker, Principal principal)
    : principal(std::move(principal)),
      broker_(broker),
      core_(broker.core()),
      id_(core_.ids.next()),
      unit_(std::make_unique<UnitOfWork>(core_)) {
  core_.sessions.emplace(id_, this);
}

Session::~Session() {
  core_.sessions.erase(id_);
  back_out();
  while (!held_.empty()) release(*held_.begin());
  for (const auto& [id, queue] : deferred_) queue->settle_deferred(id, true);
}

Status Session::check_may_add_to_unit(std::int32_t messages) const {
  if (is_coordinated_ && !branch_) {
    return fail(Reason::syncpoint_not_available, "an XA session can work under syncpoint only inside a transaction");
  }
  if (branch_ && branch_->state != Branch::State::open) {
    return fail(Reason::backed_out, "XA transaction {} can only be rolled back", branch_->name());
  }
  const std::int32_t limit = core_.catalog.queue_manager().max_uncommitted;
  if ((branch_ ? branch_->messages : uncommitted_) <= limit - messages) return {};
  return fail(Reason::syncpoint_limit_reached, "the unit of work would hold more than MAXUMSGS({}) messages", limit);
}

Status Session::check_no_unit_is_open() const {
  if (!branch_ && !has_open_unit()) return {};
  return fail(Reason::uow_not_available, "while a unit of work is open, persistent segments must be put and got in it");
}

Entry Session::entry_of(Draft draft) { return broker::entry_of(core_, std::move(draft)); }

Status Session::perform(bool syncpoint, const std::function<Status(UnitOfWork&)>& work, std::int32_t messages) {
  if (syncpoint) PSGATE_CHECK(check_may_add_to_unit(messages));
  UnitOfWork own(core_);
  UnitOfWork& unit = !syncpoint ? own : branch_ ? *branch_->unit : *unit_;
  const auto mark = unit.mark();
  Status done = work(unit);
  if (!done) {
    unit.roll_back_to(mark);
  } else if (syncpoint && branch_) {
    branch_->messages += messages;
  } else if (syncpoint) {
    if (std::exchange(uncommitted_, uncommitted_ + messages) == 0) unit_started_ = core_.scheduler.now();
  } else {
    ticket_ = std::max(ticket_, own.commit());
  }
  return done;
}

void Session::commit() {
  uncommitted_ = 0;
  ticket_ = std::max(ticket_, unit_->commit());
}

void Session::back_out() {
  uncommitted_ = 0;
  for (const auto& put : unit_->deferred_puts()) deferred_.extract(put);
  if (core_.group && unit_->has_shared_steps()) await_group();
  unit_->back_out();
}

void Session::await_group() { awaits_group_ = core_.group != nullptr; }

void Session::await_store() { ticket_ = core_.committer.latest(); }

bool Session::is_settled() {
  awaits_memory_ = awaits_memory_ && !core_.bodies.is_within_limit();
  return !awaits_memory_ && !awaits_group_ && core_.committer.is_past(ticket_);
}

void Session::await_settled(Task task) {
  if (!awaits_group_) return await_disk(std::move(task));
  ++waiting_for_group_;
  core_.group->synchronize(lifeline_.guard([this, task = std::move(task)]() mutable {
    awaits_group_ = --waiting_for_group_ > 0;  // Or a later task could pass those.
    await_store();
    await_disk(std::move(task));
  }));
}

void Session::await_disk(Task task) {
  Task settle = lifeline_.guard([this, task = std::move(task)]() mutable {
    core_.committer.note_caller(ticket_);
    core_.committer.when_synced(ticket_, lifeline_.guard(std::move(task)));
  });
  std::exchange(awaits_memory_, false) ? core_.bodies.when_within_limit(std::move(settle)) : settle();
}

Result<Principal> Session::acting_as(const std::optional<Principal>& alternate) const {
  if (!alternate) return principal;
  return core_.authorities.check(principal, Kind::queue_manager, {}, rights::altusr).map([&] { return *alternate; });
}

Result<const Subscription*> Session::subscribe(SubscriptionDefinition definition, bool new_only, bool shares) {
  if (auto joined = join_topic_object(core_.catalog, definition); !joined) return failure_of(joined);
  UnitOfWork unit(core_);
  auto created = catch_up().subscribe(unit, std::move(definition), id_).and_then([&](const Subscription* made) {
    const bool wants_retained = !new_only && made->terms->publications == Publications::all;
    return catch_up_->send(unit, {wants_retained ? std::vector{made} : std::vector<const Subscription*>()})
        .map([made](std::size_t) { return made; });
  });
  if (!created) unit.back_out();
  drop_finished_catch_up();
  if (!created) return created;
  unit.commit();
  await_store();
  return hold((*created)->number, shares).map([&] { return *created; });
}

Result<std::size_t> Session::send_retained(const Subscription& subscription) {
  UnitOfWork unit(core_);
  auto sent = catch_up().send(unit, {{&subscription}});
  drop_finished_catch_up();
  ticket_ = std::max(ticket_, unit.commit());
  return sent;
}

void Session::run_until_caught_up(Task call) {
  Task attempt = call;  // A copy, so that each attempt starts from the same state.
  attempt();
  drop_finished_catch_up();
  if (is_catching_up()) unfinished_call_ = std::move(call);
}

void Session::drop_finished_catch_up() {
  if (!is_catching_up()) catch_up_.reset();
}

CatchUp& Session::catch_up() {
  if (!catch_up_) {
    catch_up_ = std::make_unique<CatchUp>(core_, [this] {
      if (unfinished_call_) run_until_caught_up(std::exchange(unfinished_call_, nullptr));
    });
  }
  return *catch_up_;
}

Status Session::hold(std::uint64_t number, bool shares) {
  return core_.subscriptions.hold(number, id_, shares).map([&] { held_.insert(number); });
}

void Session::release(std::uint64_t number) {
  held_.erase(held_.find(number));
  Subscriptions& subscriptions = core_.subscriptions;
  subscriptions.release(number, id_);
  const Subscription* left = subscriptions.find(number);
  if (left != nullptr && left->terms->durable == Durable::no && subscriptions.holders(number) == 0) {
    unsubscribe(number);
  }
}

void Session::unsubscribe(std::uint64_t number) {
  if (core_.subscriptions.find(number) == nullptr) return;  // It has expired, or gone with its queue.
  UnitOfWork unit(core_);
  core_.subscriptions.remove(unit, number);
  ticket_ = std::max(ticket_, unit.commit());
}

Status Session::settle_deferred(const MsgId& id, bool activate) {
  const auto settles = [&](Session& putter) {
    const auto found = putter.deferred_.lower_bound({id, nullptr});
    if (found == putter.deferred_.end() || found->first != id) return false;
    const QueuePtr queue = putter.deferred_.extract(found).value().second;
    return putter.unit_->settle_deferred(id, *queue, activate) || queue->settle_deferred(id, activate);
  };
  // JMS may settle it on another of its connections, and names no queue.
  const auto settles_for_user = [&](const auto& other) {
    return other.second->principal.user == principal.user && settles(*other.second);
  };
  if (!settles(*this) && !std::ranges::any_of(core_.sessions, settles_for_user)) {
    return fail(Reason::no_msg_available, "no deferred message has that MsgId");
  }
  await_store();
  return {};
}

Status Session::check_running() const {
  PSGATE_CHECK(broker_.check_running());
  return is_quiescing ? fail(Reason::connection_quiescing, "the connection's channel is being stopped") : Status();
}

}  // namespace psgate::broker
