#include "broker/queues/queue.hpp"

#include <algorithm>
#include <limits>

#include <fmt/ranges.h>
#include "broker/core.hpp"
#include "broker/group/claims.hpp"
#include "broker/intake.hpp"
#include "broker/queues/triggers.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

// A few at a time, so that neither the broker's thread nor the store's log has a million at once. After a crash,
// recovery finds the rest without a queue.
void discard_gradually(Core& core, const std::shared_ptr<EntryList>& entries) {
  constexpr std::size_t per_group = 2000;
  for (std::size_t left = std::min(entries->size(), per_group); left > 0; --left) {
    record_removed(core, entries->extract(entries->first_in_any_state().position));
  }
  if (entries->size() == 0) return;
  core.committer.when_synced(core.committer.latest(), [&core, entries] {
    core.scheduler.soon([&core, entries] { discard_gradually(core, entries); });
  });
}

Queue::Role role_of(std::string_view name) {
  using enum Queue::Role;
  return name == names::admin_queue   ? administration
         : name == names::outbox      ? outbox
         : name == names::delay_queue ? delay
                                      : none;
}

}  // namespace

Queue::Queue(Core& core, QueueDefinition definition)
    : activity(core.scheduler.now()),
      marks(core.scheduler, core.catalog.queue_manager().mark_interval_ms, [this] { wake_all(); }),
      core_(core),
      definition_(std::move(definition)),
      role_(role_of(definition_.name)),
      expiry_timer_(core.scheduler),
      unserved_since_(core.scheduler.now()) {}

QueueDefinition Queue::describe() const {
  QueueDefinition description = definition_;
  description.depth = static_cast<std::int32_t>(depth());
  description.input_handles = input_handles();
  description.output_handles = output_handles();
  return description;
}

void Queue::read_ahead(const Match& match, Position after, std::size_t most_entries) {
  const std::size_t budget = core_.bodies.prefetch_budget();
  if (budget == 0 || most_entries == 0) return;
  auto next = entries_.first(match, after);
  if (!next || next.entry->message->is_at_hand()) return;
  for (std::size_t count = 0, bytes = 0; next && count < most_entries && bytes < budget; ++count) {
    bytes += next.entry->message->size();
    core_.bodies.prefetch(next.entry->message);
    next = entries_.first(match, next.position);
  }
}

const EntryList& Queue::entries() {
  constexpr int on_the_way = 64;  // The timer sees to the rest.
  discard_expired(on_the_way);
  return entries_;
}

bool Queue::is_discarding() const { return next_expiry_ != never && next_expiry_ <= core_.scheduler.now(); }

void Queue::load(EntryList::Found found, Task done) {
  core_.bodies.load(found.entry->message, [queue = shared_from_this(), position = found.position,
                                           done = std::move(done)](const Status& loaded) {
    if (!loaded && queue->is_shared()) {
      if (const auto still = queue->entries_.at(position)) {
        return queue->core_.group->mirror().doubt(*still.entry, loaded.error(), done);
      }
    } else if (!loaded && queue->entries_.at(position)) {
      const MsgId id = queue->withdraw(position).envelope.msg_id;
      queue->core_.note_set_aside(fmt::format("message {:02X} on queue {}", fmt::join(id.bytes, ""), queue->name()),
                                  loaded.error());
    }
    done();
  });
}

Entry Queue::withdraw(Position position) {
  marks.forget_entry(position.sequence);
  return entries_.extract(position);
}

void Queue::note_comeback(Position position) {
  constexpr std::size_t remembered = 256;
  if (latest_comebacks_.size() == 2 * remembered) {
    latest_comebacks_.erase(latest_comebacks_.begin(), latest_comebacks_.begin() + remembered);
  }
  latest_comebacks_.push_back(position);
  ++comebacks_;
}

void Queue::set_locked(Position position, bool locked) {
  entries_.set_locked(position, locked);
  if (!locked) note_comeback(position);
  if (const auto found = entries_.at(position); found && !locked) wake(found.entry->envelope.correl_id);
}

Status Queue::open_input(InputMode mode) {
  if (mode == InputMode::as_defined) mode = definition_.default_input;
  const bool exclusive = mode == InputMode::exclusive || !definition_.shareable || definition_.strict_order;
  if (input_handles_ > 0 && (exclusive || exclusive_)) {
    return fail(Reason::object_in_use, "queue {} is open for input, and {}", name(),
                is_command_queue_ ? "its reader is the publish/subscribe interface" : "it cannot be shared");
  }
  if (elsewhere_.inputs > 0 && (exclusive || elsewhere_.exclusive)) {
    return fail(Reason::object_in_use,
                "queue {} is open for input on another member of the group, and cannot be shared", name());
  }
  exclusive_ = exclusive;
  if (++input_handles_ == 1) trigger_queues_served_by(core_, *this);
  return {};
}

void Queue::count_handle(std::int32_t change) {
  open_handles_ += change;
  if (is_shared()) core_.group->mirror().note_use(*this);
}

void Queue::close_input() {
  // With TRIGTYPE(EVERY), each message has had its trigger already.
  if (--input_handles_ == 0 && definition_.trigger_type != TriggerType::every) trigger_for_backlog(core_, *this);
}

Queue::Watch::Watch(QueuePtr queue, const CorrelId& correl_id, Task retry)
    : queue_(std::move(queue)), key_(correl_id, ++queue_->watches_started_) {
  queue_->watchers_.emplace(key_, std::move(retry));
}

void Queue::wake_all() {
  ++changes_;
  // Not through wake(), which leaves watchers asleep while the queue is empty.
  core_.scheduler.soon([queue = shared_from_this()] {
    for (const auto& [key, retry] : std::map(queue->watchers_)) {
      if (queue->watchers_.contains(key)) retry();
    }
  });
}

bool Queue::settle_deferred(const MsgId& id, bool activate) {
  auto node = deferred_.extract(id);
  if (!node) return false;
  --reserved_;
  Entry& entry = node.mapped();
  record_removed(core_, entry);
  if (!activate) return true;
  entry.deferred = false;
  activity.count().put.take_back(entry.envelope.persistent(), entry.message->size());  // It is about to be put again.
  UnitOfWork unit(core_);
  unit.put(shared_from_this(), std::move(entry));
  unit.commit();
  return true;
}

void Queue::activate_all_deferred() {
  while (!deferred_.empty()) settle_deferred(MsgId(deferred_.begin()->first), true);
}

void Queue::install(Entry entry) {
  if (entry.deferred && !deleted_) {
    const MsgId id = entry.envelope.msg_id;
    deferred_.emplace(id, std::move(entry));
    ++reserved_;
    return;
  }
  const Position position = position_for(entry);
  insert(std::move(entry), position);
}

void Queue::redefine(QueueDefinition definition) {
  const QueueDefinition before = std::exchange(definition_, std::move(definition));
  const auto conditions = [](const QueueDefinition& queue) {
    return std::tuple(queue.triggering, queue.trigger_type, queue.trigger_depth, queue.trigger_priority,
                      queue.get_inhibited);
  };
  if (const Monitoring of_q_mgr = core_.catalog.queue_manager().queue_statistics;
      in_effect(before.statistics, of_q_mgr) != in_effect(definition_.statistics, of_q_mgr)) {
    activity.take_interval(depth());
  }
  if (conditions(before) != conditions(definition_)) trigger_for_backlog(core_, *this);
  if (before.put_inhibited || before.get_inhibited) {
    if (!definition_.put_inhibited && !definition_.get_inhibited) trigger_queues_served_by(core_, *this);
  }
  // Someone may be waiting through this alias.
  const QueuePtr target = definition_.type == QueueType::alias ? core_.catalog.queue(before.target) : nullptr;
  (target ? *target : *this).wake_all();
}

void Queue::note_use(QueueUse use) {
  activity.note_depth(depth());
  if (core_.catalog.queue_manager().performance_events && core_.on_queue_use) core_.on_queue_use(*this, use);
  if (use == QueueUse::get || (use == QueueUse::put && depth() == 1)) unserved_since_ = core_.scheduler.now();
}

void Queue::mark_deleted() {
  deleted_ = true;
  discard_all();
  reserved_ -= deferred_.size();
  for (const auto& [id, entry] : std::exchange(deferred_, {})) record_removed(core_, entry);
  wake_all();
}

void Queue::discard_all() {
  next_expiry_ = never;
  expiry_timer_.cancel();
  if (entries_.size() > 0) discard_gradually(core_, std::make_shared<EntryList>(std::exchange(entries_, {})));
}

void Queue::arrive(Entry entry) {
  --reserved_;
  const std::int32_t priority = entry.envelope.priority;
  const bool hidden = entry.deferred;
  core_.bodies.note_queued(*entry.message, entries_.size());
  install(std::move(entry));
  if (!hidden) trigger_for_arrival(core_, *this, priority);
}

void Queue::give_back(Entry entry, Position position) {
  forget_taken();
  note_comeback(position);
  const std::int32_t priority = entry.envelope.priority;
  insert(std::move(entry), position);
  // Its reader may have closed the queue while it looked empty.
  if (definition_.trigger_type != TriggerType::every) trigger_for_arrival(core_, *this, priority);
}

void Queue::insert(Entry entry, Position position) {
  if (deleted_) return record_removed(core_, entry);
  // A piece can complete a group that someone awaits under another CorrelId.
  entry.grouping && !watchers_.empty() ? wake_all() : wake(entry.envelope.correl_id);
  const bool expires_first = entry.envelope.expires < next_expiry_;
  entries_.insert(std::move(entry), position);
  activity.note_depth(depth());
  if (expires_first) schedule_expiry();
}

void Queue::forget_taken() {
  if (--taken_ == 0 && definition_.strict_order) wake_all();
}

Position Queue::position_for(const Entry& entry) const {
  const bool fifo = definition_.fifo || is_command_queue_ || role_ == Role::outbox || role_ == Role::delay;
  return {static_cast<std::int8_t>(fifo ? 0 : highest_priority - entry.envelope.priority), entry.sequence};
}

void Queue::discard_expired(int at_most) {
  if (!is_discarding()) return entries_.hide_expired(WallTime::min());
  const WallTime now = core_.scheduler.now();
  entries_.hide_expired(now);
  UnitOfWork unit(core_);
  Turn turn(core_.scheduler, at_most);
  for (auto found = entries_.first_to_expire(); found && found.entry->envelope.expires <= now;
       found = entries_.first_to_expire()) {
    if (is_shared()) {
      core_.group->claims().expire(*found.entry);
      if (turn.is_over()) break;
      continue;
    }
    ++activity.count().expired, ++core_.statistics.expired;
    if (found.entry->envelope.report_expiry && !found.entry->message->in_memory()) {
      discard_with_report(withdraw(found.position));
    } else if (const Entry expired = unit.take_expired(shared_from_this(), found.position);
               expired.envelope.report_expiry) {
      send_report(unit, expired, Report::expiry);
    }
    if (turn.is_over()) break;
  }

  schedule_expiry();
  unit.commit();
}

// The store keeps the entry until its report can take its place.
void Queue::discard_with_report(Entry expired) {
  const MessagePtr message = expired.message;
  core_.bodies.load(message, [&core = core_, expired = std::move(expired)](const Status& loaded) {
    UnitOfWork unit(core);
    loaded ? send_report(unit, expired, Report::expiry) : core.warn("an expiry was not reported", loaded.error());
    record_removed(core, expired);
    unit.commit();
  });
}

void Queue::schedule_expiry() {
  constexpr int discards_per_turn = 2000;
  const auto first = entries_.first_to_expire();
  next_expiry_ = first ? first.entry->envelope.expires : never;
  if (!first) return expiry_timer_.cancel();
  expiry_timer_.start(std::max(next_expiry_ - core_.scheduler.now(), Duration(1)), [this] {
    discard_expired(discards_per_turn);
    schedule_expiry();
  });
}

void Queue::wake(const CorrelId& correl_id) {
  ++changes_;
  if (watchers_.empty()) return;
  if (!std::exchange(is_waking_, true)) core_.scheduler.soon([queue = shared_from_this()] { queue->retry_watchers(); });
  if (!correl_id.empty() && !watchers_.rbegin()->first.first.empty()) woken_.insert(correl_id);
}

void Queue::retry_watchers() {
  is_waking_ = false;
  const auto woken = std::exchange(woken_, {});
  const std::uint64_t newest = watches_started_;
  const auto retry_those_for = [&](const CorrelId& id) {
    for (std::pair key(id, std::uint64_t{0}); entries_.size() > 0;) {
      const auto next = watchers_.upper_bound(key);
      if (next == watchers_.end() || next->first.first != id || next->first.second > newest) break;
      key = next->first;
      Task(next->second)();  // A copy, since a watch that is satisfied ends.
    }
  };
  // Those who ask for a CorrelId come before those who take anything, as in MQ.
  std::for_each(woken.rbegin(), woken.rend(), retry_those_for);
  retry_those_for({});
}

}  // namespace psgate::broker
