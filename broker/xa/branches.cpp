#include "broker/xa/branches.hpp"

#include "broker/core.hpp"
#include "broker/group/shared_branches.hpp"
#include "broker/record.hpp"
#include "broker/stored_entries.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

std::vector<std::uint64_t> Branches::numbers() const {
  const auto keys = std::views::keys(by_number_);
  return {keys.begin(), keys.end()};
}

const Branch* Branches::find(std::uint64_t number) const {
  const auto found = by_number_.find(number);
  return found != by_number_.end() ? found->second.get() : nullptr;
}

BranchPtr Branches::find(const Xid& xid) {
  const auto found = by_xid_.find(xid);
  return found != by_xid_.end() ? found->second : nullptr;
}

const Branch* Branches::next_to_recover(std::uint64_t after) const {
  const auto found = std::find_if(by_number_.upper_bound(after), by_number_.end(),
                                  [](const auto& one) { return !one.second->is_unprepared(); });
  return found != by_number_.end() ? found->second.get() : nullptr;
}

const Branch* Branches::holder_of(const Queue& queue) const {
  const auto touches = [&](const Step& step) {
    const auto* put = std::get_if<steps::Put>(&step);
    const auto* take = std::get_if<steps::Take>(&step);
    return (put != nullptr && put->queue.get() == &queue) || (take != nullptr && take->queue.get() == &queue);
  };
  for (const auto& [number, branch] : by_number_) {
    if (std::ranges::any_of(branch->unit->steps(), touches)) return branch.get();
  }
  return nullptr;
}

BranchPtr Branches::start(const Xid& xid, const std::string& user) {
  if (by_number_.size() >= core_.limits.branches) return nullptr;
  return add(std::make_shared<Branch>(core_, core_.ids.next(), xid, user, core_.scheduler.now()));
}

Branch& Branches::install(const BranchRecord& record) {
  Branch& branch = *add(std::make_shared<Branch>(core_, record.number, record.xid, record.user, record.started));
  branch.state = record.state;
  branch.prepared = record.prepared;
  return branch;
}

BranchPtr Branches::add(BranchPtr branch) {
  by_number_.emplace(branch->number, branch);
  by_xid_.emplace(branch->xid, branch);
  return branch;
}

// Depth, space and authority were settled at each put, so nothing is left that could refuse the commit.
void Branches::prepare(Branch& branch) {
  branch.state = Branch::State::prepared;
  branch.prepared = core_.scheduler.now();
  branch.abandonment.cancel();
  if (core_.group) core_.group->branches().prepare(branch);
  BranchRecord record;
  const auto store_put = [&](const Entry& entry, std::uint64_t queue) {
    if (!entry.is_stored()) return;
    Entry& stored = branch.stored_puts.emplace_back(entry);
    stored.sequence = core_.ids.next();
    record_added(core_, branch.number, stored);
    record.puts.push_back({stored.sequence, queue});
  };
  for (const Step& step : branch.unit->steps()) {
    if (const auto* put = std::get_if<steps::Put>(&step)) {
      store_put(put->entry, put->queue->definition().number);
    } else if (const auto* retain = std::get_if<steps::Retain>(&step)) {
      store_put(retain->entry, Retained::queue_number);
    } else if (const auto* take = std::get_if<steps::Take>(&step); take != nullptr && take->entry.is_stored()) {
      record.gets.push_back({take->entry.sequence, take->entry.backout_count});
    }
  }
  store(branch, std::move(record));
}

void Branches::store(const Branch& branch, BranchRecord record) {
  if (branch.is_foreign) return;
  record.number = branch.number;
  record.xid = branch.xid;
  record.user = branch.user;
  record.started = branch.started;
  record.prepared = branch.prepared;
  record.state = branch.state;
  core_.committer.record(store::PutObject{std::string(BranchRecord::stored_kind), branch.name(), pack(record)});
}

// Its puts take new sequence numbers, since readers go by the order of commits.
Ticket Branches::settle(Branch& branch, bool commits) {
  if (!branch.group_key.empty()) core_.group->branches().decide(branch, commits);
  return commits ? branch.unit->commit() : (branch.unit->back_out(), Ticket());
}

Ticket Branches::commit(Branch& branch) {
  const Ticket ticket = settle(branch, true);
  const bool was_stored = !branch.is_unprepared();
  forget(branch);
  return was_stored ? core_.committer.latest() : ticket;
}

void Branches::back_out(Branch& branch) {
  settle(branch, false);
  forget(branch);
}

void Branches::forget(Branch& branch) {
  drop_stored_puts(branch);
  if (!branch.is_unprepared() && !branch.is_foreign) {
    core_.committer.record(store::DropObject{std::string(BranchRecord::stored_kind), branch.name()});
  }
  branch.state = Branch::State::ended;
  branch.abandonment.cancel();
  if (!branch.group_key.empty()) core_.group->branches().note_state(branch);
  // Two members may each have been given the same xid.
  if (find(branch.xid).get() == &branch) by_xid_.erase(branch.xid);
  by_number_.extract(branch.number);
}

void Branches::drop_stored_puts(Branch& branch) {
  for (const Entry& stored : std::exchange(branch.stored_puts, {})) record_removed(core_, stored);
}

void Branches::doom(Branch& branch) {
  if (!branch.has_sessions()) return back_out(branch);
  branch.unit->back_out();
  branch.state = Branch::State::rollback_only;
}

void Branches::doom_all_unprepared() {
  for (const auto& [number, branch] : std::map(by_number_)) {
    if (branch->is_unprepared()) doom(*branch);
  }
}

Status Branches::resolve(std::uint64_t number, Resolution resolution) {
  const auto found = by_number_.find(number);
  if (found == by_number_.end()) return fail(Reason::unknown_object_name, "there is no such transaction");
  Branch& branch = *found->second;
  if (resolution == Resolution::forget) {
    if (branch.is_heuristic()) return forget(branch), Status();
    if (branch.state == Branch::State::rollback_only && branch.has_sessions()) {
      return fail(Reason::object_in_use,
                  "a connection is still in it; see DISPLAY CONN(*) WHERE(URTYPE EQ XA) and STOP CONN");
    }
    return fail(Reason::object_in_use, "it still holds its messages; commit it or back it out first");
  }
  if (branch.is_heuristic()) {
    return fail(Reason::object_in_use, "an operator has {} already",
                branch.state == Branch::State::heuristic_commit ? "committed it" : "backed it out");
  }
  if (branch.is_unprepared()) {
    if (resolution == Resolution::back_out) return doom(branch), Status();
    return fail(Reason::object_in_use, "it is not prepared, and so can only be backed out");
  }
  const bool commits = resolution == Resolution::commit;
  settle(branch, commits);
  drop_stored_puts(branch);
  branch.state = commits ? Branch::State::heuristic_commit : Branch::State::heuristic_rollback;
  store(branch, {});
  if (!branch.group_key.empty()) core_.group->branches().note_state(branch);
  return {};
}

}  // namespace psgate::broker
