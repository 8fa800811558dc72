#include "broker/unit_of_work.hpp"

#include <algorithm>

#include "broker/broker.hpp"
#include "broker/ledger.hpp"

namespace psgate::broker {
namespace {

std::int64_t space_promised_for(const Entry& entry) { return entry.envelope.persistent() ? space_for(0) : 0; }

}  // namespace

void UnitOfWork::put(QueuePtr queue, Entry entry) {
  ++queue->reserved_;
  entry.kept = false;
  if (entry.envelope.persistent()) broker_.bodies.destine_for_store(*entry.message);
  broker_.committer.promise(space_promised_for(entry));
  steps_.emplace_back(Put{std::move(queue), std::move(entry)});
}

Entry UnitOfWork::take(QueuePtr queue, Position position) {
  ++queue->taken_;
  Entry entry = queue->withdraw(position);
  steps_.emplace_back(Take{std::move(queue), entry, position});
  return entry;
}

void UnitOfWork::add(Task on_commit, Task on_undo) {
  steps_.emplace_back(Other{std::move(on_commit), std::move(on_undo)});
}

void UnitOfWork::absorb(UnitOfWork& other) {
  auto steps = std::exchange(other.steps_, {});
  std::ranges::move(steps, std::back_inserter(steps_));
}

bool UnitOfWork::settle_deferred(const MsgId& id, const Queue& queue, bool activate) {
  for (auto& step : steps_) {
    auto* put = std::get_if<Put>(&step);
    if (put == nullptr || !put->entry.deferred || put->entry.envelope.msg_id != id || put->queue.get() != &queue)
      continue;
    put->entry.deferred = false;
    if (!activate) {
      release(*put);
      step = Other();
    }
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
  while (to-- > from) {
    const auto step = std::exchange(steps_[to], Other());
    if (const auto* put = std::get_if<Put>(&step)) {
      release(*put);
    } else if (const Task& on_undo = std::get<Other>(step).on_undo) {
      on_undo();
    }
  }
}

void UnitOfWork::release(const Put& put) {
  --put.queue->reserved_;
  broker_.committer.promise(-space_promised_for(put.entry));
}

Ticket UnitOfWork::commit() {
  Committer& committer = broker_.committer;
  const std::uint64_t changes_before = committer.changes_recorded();
  auto steps = std::exchange(steps_, {});
  const WallTime now = broker_.scheduler.now();
  std::vector<Put> puts;
  for (auto& step : steps) {
    if (auto* put = std::get_if<Put>(&step)) {
      committer.promise(-space_promised_for(put->entry));
      put->queue->last_put = now;
      if (!put->entry.delivery) put->entry.arrived = now;
      put->entry.sequence = broker_.ids.next();
      record_added(broker_, put->queue->definition().number, put->entry);
      puts.push_back(std::move(*put));
    } else if (const auto* other = std::get_if<Other>(&step); other != nullptr && other->on_commit) {
      other->on_commit();
    }
  }
  // Last, so that a command that is published is not dropped from the store only to be written again.
  for (const auto& step : steps) {
    if (const auto* take = std::get_if<Take>(&step)) {
      record_removed(broker_, take->entry);
      take->queue->last_get = now;
      take->queue->forget_taken();
    }
  }
  // Work that stores nothing still waits behind entries that are being synced, and for a stored message that it copies.
  const bool waits = committer.changes_recorded() != changes_before || std::ranges::any_of(puts, [](const Put& put) {
                       return put.queue->syncing_ > 0 || put.entry.message->has_stored_entries();
                     });
  const Ticket ticket = waits ? committer.latest() : 0;
  show(std::move(puts), ticket);
  return ticket;
}

void UnitOfWork::show(std::vector<Put> puts, Ticket ticket) {
  std::vector<Put> later;
  for (Put& put : puts) {
    if (ticket == 0 || put.entry.deferred || put.queue->is_command_queue()) {
      put.queue->arrive(std::move(put.entry));
    } else {
      ++put.queue->syncing_;
      later.push_back(std::move(put));
    }
  }
  if (later.empty()) return;
  broker_.committer.when_synced(ticket, [later = std::move(later)]() mutable {
    for (Put& put : later) {
      --put.queue->syncing_;
      put.queue->arrive(std::move(put.entry));
    }
  });
}

void UnitOfWork::undo(Mark mark, bool counts) {
  while (steps_.size() > mark) {
    auto step = std::move(steps_.back());
    steps_.pop_back();
    if (const auto* put = std::get_if<Put>(&step)) {
      release(*put);
    } else if (auto* take = std::get_if<Take>(&step)) {
      if (counts && take->entry.backout_count < greatest_count) {
        ++take->entry.backout_count;
        record_changed(broker_, take->queue->definition().number, take->entry);
      }
      take->queue->give_back(std::move(take->entry), take->position);
    } else if (const Task& on_undo = std::get<Other>(step).on_undo) {
      on_undo();
    }
  }
}

}  // namespace psgate::broker
