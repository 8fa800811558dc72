#include "broker/committer.hpp"

#include <algorithm>
#include <utility>

namespace psgate::broker {
namespace {

constexpr std::uint64_t withdrawn = 0;  // In place of a sequence number.

bool is_withdrawn(const store::Change& change) {
  const auto* entry = std::get_if<store::PutEntry>(&change);
  return entry != nullptr && entry->sequence == withdrawn;
}

}  // namespace

void Committer::record(store::Change change) {
  if (open_.empty()) send_soon();
  if (const auto* put = std::get_if<store::PutMessage>(&change)) open_bytes_ += space_for(put->data->size());
  if (const auto* put = std::get_if<store::PutEntry>(&change)) open_bytes_ += space_for(put->record.size());
  if (const auto* put = std::get_if<store::PutObject>(&change)) open_bytes_ += space_for(put->record.size());
  ++changes_recorded_;
  if (const auto* drop = std::get_if<store::DropEntry>(&change)) {
    if (store::PutEntry* unsent = find_new(drop->sequence)) return void(unsent->sequence = withdrawn);
  } else if (auto* changed = std::get_if<store::PutEntry>(&change)) {
    if (store::PutEntry* unsent = find_new(changed->sequence)) return void(*unsent = std::move(*changed));
  }
  open_.push_back(std::move(change));
}

void Committer::record_new(store::PutEntry entry) {
  const std::uint64_t sequence = entry.sequence;
  record(std::move(entry));
  new_entries_.emplace_back(sequence, open_.size() - 1);
}

store::PutEntry* Committer::find_new(std::uint64_t sequence) {
  const auto found = std::ranges::lower_bound(new_entries_, std::pair(sequence, std::size_t{0}));
  if (found == new_entries_.end() || found->first != sequence) return nullptr;
  return &std::get<store::PutEntry>(open_[found->second]);
}

void Committer::when_synced(Ticket ticket, Task task) {
  if (is_past(ticket)) return task();
  waiting_.emplace(ticket, std::move(task));
}

void Committer::note_caller(Ticket ticket) {
  if (is_synced(ticket)) return;
  regulars_.note_caller(!is_sent(ticket));
  if (regulars_.have_all_come(scheduler_.steady_now())) send_soon();
}

// Two turns on, so that a command and what its reader makes of it share a sync.
void Committer::send_soon() {
  scheduler_.soon(lifeline_.guard([this] { scheduler_.soon(lifeline_.guard([this] { send(); })); }));
}

void Committer::send() {
  if (open_.empty() || sent_ > synced_) return;
  if (const auto deadline = regulars_.awaited_until(scheduler_.steady_now())) {
    if (regulars_.start_waiting()) wait_.start_at(*deadline, [this] { send(); });
    return;
  }
  wait_.cancel();
  regulars_.note_sent();
  new_entries_.clear();
  std::erase_if(open_, is_withdrawn);
  ++sent_;
  sent_at_ = scheduler_.steady_now();
  sent_bytes_ = std::exchange(open_bytes_, 0);
  journal_.append(std::exchange(open_, {}), lifeline_.guard([this] { on_synced(); }));
}

void Committer::on_synced() {
  ++synced_;
  const SteadyTime now = scheduler_.steady_now();
  if (on_commit) on_commit(now - sent_at_);
  regulars_.note_synced(now, now - sent_at_);
  sent_bytes_ = 0;
  send();
  while (!waiting_.empty() && waiting_.begin()->first <= synced_) waiting_.extract(waiting_.begin()).mapped()();
}

}  // namespace psgate::broker
