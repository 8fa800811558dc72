// Group commit: while one group of changes is being synced, the next one fills.
#pragma once

#include "broker/regulars.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker {

// Names a group. Groups are synced in order, and group 0 always has been.
using Ticket = std::uint64_t;

// About how much of a store a record of so many bytes takes, with its keys and its share of half-used pages.
[[nodiscard]] constexpr std::int64_t space_for(std::size_t size) {
  return static_cast<std::int64_t>(size + std::min<std::size_t>(size / 2, 2048) + 256);
}

class Committer {
 public:
  Committer(Scheduler& scheduler, store::Journal& journal)
      : scheduler_(scheduler), journal_(journal), wait_(scheduler) {}

  // All that one task records lands in one group, and so is stored wholly or not at all.
  void record(store::Change change);
  // For an entry that the store has never had; they come in the order of their sequence numbers. One that is dropped
  // in the same group, as a command usually is, never reaches the store.
  void record_new(store::PutEntry entry);

  // The group of the last change recorded.
  [[nodiscard]] Ticket latest() const { return sent_ + (open_.empty() ? 0 : 1); }
  [[nodiscard]] std::uint64_t changes_recorded() const { return changes_recorded_; }

  [[nodiscard]] bool is_sent(Ticket ticket) const { return ticket <= sent_; }
  [[nodiscard]] bool is_synced(Ticket ticket) const { return ticket <= synced_; }
  // Whether it is synced, and all who waited for it have been told.
  [[nodiscard]] bool is_past(Ticket ticket) const {
    return is_synced(ticket) && (waiting_.empty() || waiting_.begin()->first > ticket);
  }
  // Tasks run in the order of their tickets and then of these calls: at once, if nothing is outstanding.
  void when_synced(Ticket ticket, Task task);

  // An application waits for that group, and may be back with more as soon as it has its answer.
  void note_caller(Ticket ticket);

  // Sets space aside for changes that are yet to be recorded or, if negative, frees it.
  void promise(std::int64_t bytes) { promised_ += bytes; }
  // What the store can take beyond all that is recorded or promised.
  [[nodiscard]] std::int64_t room() const { return journal_.room() - promised_ - open_bytes_ - sent_bytes_; }
  [[nodiscard]] store::Journal& journal() const { return journal_; }

  // If set, is told how long each group took to store.
  std::function<void(SteadyTime::duration)> on_commit;

 private:
  [[nodiscard]] store::PutEntry* find_new(std::uint64_t sequence);
  void send_soon();
  void send();
  void on_synced();

  Scheduler& scheduler_;
  store::Journal& journal_;
  store::Batch open_;
  std::vector<std::pair<std::uint64_t, std::size_t>> new_entries_;  // Sequence number, and place in the open group.
  Ticket sent_ = 0, synced_ = 0;
  SteadyTime sent_at_;
  std::uint64_t changes_recorded_ = 0;
  std::int64_t promised_ = 0, open_bytes_ = 0, sent_bytes_ = 0;
  std::multimap<Ticket, Task> waiting_;
  Regulars regulars_;
  Timer wait_;
  Lifeline lifeline_;
};

}  // namespace psgate::broker
