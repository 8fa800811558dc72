#include "broker/unit_of_work.hpp"

#include <algorithm>

#include "broker/core.hpp"
#include "broker/group/claims.hpp"
#include "broker/pubsub/streams.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

using steps::Put;
using steps::Take;

std::int64_t space_promised_for(const Entry& entry) { return entry.envelope.persistent() ? space_for(0) : 0; }

bool is_on_shared_queue(const Step& step) {
  const auto* put = std::get_if<Put>(&step);
  const auto* take = std::get_if<Take>(&step);
  return (put != nullptr && put->queue->is_shared()) || (take != nullptr && take->queue->is_shared());
}

// What a commit does, and what a backout does, for each step but a put and a take.
struct Commit {
  Core& core;

  void operator()(steps::Retain& step) const { core.retained.commit(std::move(step)); }
  void operator()(steps::ForgetRetained& step) const { core.retained.commit(step); }
  void operator()(steps::DeleteRetained& step) const { core.retained.commit(step); }
  void operator()(steps::AddSubscription& step) const { core.subscriptions.commit(std::move(step)); }
  void operator()(steps::DropSubscription& step) const { core.subscriptions.commit(step); }
  void operator()(steps::RetireQueue& step) const { core.catalog.retire(step.queue); }
  void operator()(steps::ListStream& step) const { commit(core, step); }
  void operator()(PublisherChanges& step) const { core.publishers.commit(std::move(step)); }
  void operator()(steps::Undelivered& step) const {
    core.warn(
        fmt::format("a publication for {} was {}", step.queue, step.dead_lettered ? "dead-lettered" : "not delivered"),
        {step.reason, std::move(step.detail)});
  }
  void operator()(steps::Show& step) const {
    if (core.on_publication) core.on_publication(step.publication);
  }
  void operator()(auto& /*nothing is left to do*/) const {}
};

struct Undo {
  Core& core;

  void operator()(steps::MoveInGroup& step) const {
    const auto cursor = step.queue->group_cursors.find(step.handle);
    if (cursor != step.queue->group_cursors.end()) cursor->second = step.from;
  }
  void operator()(steps::Retain& step) const { core.retained.undo(step); }
  void operator()(steps::AddSubscription& step) const { core.subscriptions.undo(step); }
  void operator()(steps::DropSubscription& step) const { core.subscriptions.undo(step); }
  void operator()(steps::CreateQueue& step) const { core.catalog.destroy(step.queue); }
  void operator()(auto& /*nothing has been done*/) const {}
};

}  // namespace

void UnitOfWork::put(QueueView to, Entry entry) {
  QueuePtr queue = editable(std::move(to));
  ++queue->reserved_;
  queue->activity.count().put.add(entry.envelope.persistent(), entry.message->size());
  entry.kept = false;
  std::shared_ptr<const Content> content;
  if (queue->is_shared()) {
    content = entry.message->content();
    core_.group->mirror().reserve(*queue, entry);
  } else {
    if (entry.envelope.persistent()) core_.bodies.destine_for_store(*entry.message);
    core_.committer.promise(space_promised_for(entry));
  }
  queue->note_use(QueueUse::put);
  steps_.emplace_back(Put{std::move(queue), std::move(entry), std::move(content)});
}

Entry UnitOfWork::remove(QueuePtr queue, Position position, bool is_get) {
  ++queue->taken_;
  Entry entry = queue->withdraw(position);
  if (queue->is_shared()) core_.group->claims().take(entry);
  if (is_get) queue->activity.count().got.add(entry.envelope.persistent(), entry.message->size());
  const auto waited = is_get ? std::optional(core_.scheduler.now() - entry.arrived) : std::nullopt;
  queue->note_use(QueueUse::get);
  if (steps_.empty()) steps_.reserve(2);  // A put often follows.
  steps_.emplace_back(Take{std::move(queue), entry, position, waited});
  return entry;
}

void UnitOfWork::restore_take(QueuePtr queue, Entry entry) {
  ++queue->taken_;
  const Position position = queue->position_for(entry);
  steps_.emplace_back(Take{std::move(queue), std::move(entry), position});
}

bool UnitOfWork::has_shared_steps() const { return std::ranges::any_of(steps_, is_on_shared_queue); }

std::vector<Step> UnitOfWork::extract_shared_steps() {
  std::vector<Step> shared;
  for (Step& step : steps_) {
    if (is_on_shared_queue(step)) shared.push_back(std::exchange(step, {}));
  }
  return shared;
}

void UnitOfWork::absorb(UnitOfWork& other) {
  auto taken_over = std::exchange(other.steps_, {});
  std::ranges::move(taken_over, std::back_inserter(steps_));
}

bool UnitOfWork::settle_deferred(const MsgId& id, const Queue& queue, bool activate) {
  for (auto& step : steps_) {
    auto* put = std::get_if<Put>(&step);
    if (put == nullptr || !put->entry.deferred || put->entry.envelope.msg_id != id || put->queue.get() != &queue)
      continue;
    put->entry.deferred = false;
    if (!activate) undo(std::exchange(step, {}), true);
    return true;
  }
  return false;
}

std::vector<std::pair<MsgId, QueuePtr>> UnitOfWork::deferred_puts() const {
  std::vector<std::pair<MsgId, QueuePtr>> puts;
  for (const auto& step : steps_) {
    const auto* put = std::get_if<Put>(&step);
    if (put != nullptr && put->entry.deferred) puts.emplace_back(put->entry.envelope.msg_id, put->queue);
  }
  return puts;
}

void UnitOfWork::cancel(Mark from, Mark to) {
  while (to-- > from) undo(std::exchange(steps_[to], {}), false);
}

Ticket UnitOfWork::commit() {
  Committer& committer = core_.committer;
  const std::uint64_t changes_before = committer.changes_recorded();
  const bool is_shared = core_.group && has_shared_steps();
  auto all = std::exchange(steps_, {});
  const WallTime now = core_.scheduler.now();
  for (auto& step : all) {
    if (auto* put = std::get_if<Put>(&step)) {
      put->queue->last_put = now;
      if (!put->entry.delivery) put->entry.arrived = now;
      if (put->queue->is_shared()) {
        core_.group->mirror().store(*put, {});
        step = {};
        continue;
      }
      committer.promise(-space_promised_for(put->entry));
      put->entry.sequence = core_.ids.next();
      record_added(core_, put->queue->definition().number, put->entry);
    } else {
      std::visit(Commit{core_}, step);
    }
  }
  // Last, so that a command that is published is not dropped from the store only to be written again.
  for (const auto& step : all) {
    if (const auto* take = std::get_if<Take>(&step)) {
      take->queue->is_shared() ? core_.group->claims().remove(take->entry) : record_removed(core_, take->entry);
      if (take->waited) {
        take->queue->last_get = now;
        take->queue->activity.note_wait(take->entry.envelope.persistent(), *take->waited);
      }
      take->queue->forget_taken();
    }
  }
  // Work that stores nothing still waits behind entries that are being synced, and for a stored message that it copies.
  const auto must_wait = [](const Step& step) {
    const auto* put = std::get_if<Put>(&step);
    return put != nullptr && (put->queue->syncing_ > 0 || put->entry.message->has_stored_entries());
  };
  const bool waits = is_shared || committer.changes_recorded() != changes_before || std::ranges::any_of(all, must_wait);
  const Ticket ticket = waits ? committer.latest() : 0;
  show(all, ticket);
  return ticket;
}

void UnitOfWork::show(std::span<Step> committed, Ticket ticket) {
  std::vector<Put> later;
  for (Step& step : committed) {
    auto* const put = std::get_if<Put>(&step);
    if (put == nullptr) continue;
    if (ticket == 0 || put->entry.deferred || put->queue->is_command_queue()) {
      put->queue->arrive(std::move(put->entry));
    } else {
      ++put->queue->syncing_;
      later.push_back(std::move(*put));
    }
  }
  if (later.empty()) return;
  core_.committer.when_synced(ticket, [later = std::move(later)]() mutable {
    for (Put& put : later) {
      --put.queue->syncing_;
      put.queue->arrive(std::move(put.entry));
    }
  });
}

void UnitOfWork::undo(Mark mark, bool counts) {
  while (steps_.size() > mark) {
    Step last = std::move(steps_.back());
    steps_.pop_back();
    undo(std::move(last), counts);
  }
}

void UnitOfWork::undo(Step step, bool counts) {
  if (const auto* put = std::get_if<Put>(&step)) {
    --put->queue->reserved_;
    QueueCounts& all = put->queue->activity.count();
    counts ? void(++all.backed_out_puts)
           : all.put.take_back(put->entry.envelope.persistent(), put->entry.message->size());
    put->queue->is_shared() ? core_.group->mirror().unreserve(*put->queue, put->entry)
                            : core_.committer.promise(-space_promised_for(put->entry));
  } else if (auto* take = std::get_if<Take>(&step)) {
    if (QueueCounts& all = take->queue->activity.count(); take->waited) {
      counts ? void(++all.backed_out_gets)
             : all.got.take_back(take->entry.envelope.persistent(), take->entry.message->size());
    }
    if (counts && take->entry.backout_count < greatest_count) {
      ++take->entry.backout_count;
      record_changed(core_, take->queue->definition().number, take->entry);
    }
    if (take->queue->is_shared()) {
      take->queue->forget_taken();
      return core_.group->claims().give_back(take->entry);
    }
    take->queue->give_back(std::move(take->entry), take->position);
  } else {
    std::visit(Undo{core_}, step);
  }
}

}  // namespace psgate::broker
