#include "broker/committer.hpp"

#include <utility>

namespace psgate::broker {

void Committer::record(store::Change change) {
  // Two turns on, so that a command and what its reader makes of it share a sync.
  if (open_.empty()) scheduler_.soon(lifeline_.guard([this] { scheduler_.soon(lifeline_.guard([this] { send(); })); }));
  if (const auto* put = std::get_if<store::PutMessage>(&change)) open_bytes_ += space_for(put->data->size());
  if (const auto* put = std::get_if<store::PutEntry>(&change)) open_bytes_ += space_for(put->record.size());
  if (const auto* put = std::get_if<store::PutObject>(&change)) open_bytes_ += space_for(put->record.size());
  open_.push_back(std::move(change));
  ++changes_recorded_;
}

void Committer::when_synced(Ticket ticket, Task task) {
  if (ticket <= synced_ && (waiting_.empty() || waiting_.begin()->first > ticket)) return task();
  waiting_.emplace(ticket, std::move(task));
}

void Committer::send() {
  if (open_.empty() || sent_ > synced_) return;
  ++sent_;
  sent_at_ = scheduler_.steady_now();
  sent_bytes_ = std::exchange(open_bytes_, 0);
  journal_.append(std::exchange(open_, {}), lifeline_.guard([this] { on_synced(); }));
}

void Committer::on_synced() {
  ++synced_;
  if (on_commit) on_commit(scheduler_.steady_now() - sent_at_);
  sent_bytes_ = 0;
  send();
  while (!waiting_.empty() && waiting_.begin()->first <= synced_) waiting_.extract(waiting_.begin()).mapped()();
}

}  // namespace psgate::broker
