#include "broker/committer.hpp"

#include <utility>

namespace psgate::broker {

void Committer::record(store::Change change) {
  // Two turns on, so that a command and what its reader makes of it share a sync.
  if (open_.empty()) scheduler_.soon(lifeline_.guard([this] { scheduler_.soon(lifeline_.guard([this] { send(); })); }));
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
  journal_.append(std::exchange(open_, {}), lifeline_.guard([this] { on_synced(); }));
}

void Committer::on_synced() {
  ++synced_;
  send();
  while (!waiting_.empty() && waiting_.begin()->first <= synced_) waiting_.extract(waiting_.begin()).mapped()();
}

}  // namespace psgate::broker
