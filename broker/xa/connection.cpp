#include "broker/xa/connection.hpp"

#include "broker/core.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {
namespace {

XaCode heuristic_outcome_of(const Branch& branch) {
  return branch.state == Branch::State::heuristic_commit ? XaCode::heuristic_commit : XaCode::heuristic_rollback;
}

bool has_work(const Branch& branch) {
  return std::ranges::any_of(branch.unit->steps(), [](const Step& step) {
    return !std::holds_alternative<steps::Cancelled>(step) && !std::holds_alternative<steps::Show>(step);
  });
}

}  // namespace

XaConnection::~XaConnection() {
  if (const BranchPtr current = std::exchange(session_.branch_, nullptr)) --current->working;
  for (const BranchPtr& branch : suspended_) --branch->suspended;
  for (const BranchPtr& branch : worked_in_) {
    if (branch->is_unprepared()) session_.core().branches.doom(*branch);
  }
}

void XaConnection::leave() {
  constexpr auto patience = std::chrono::minutes(10);
  std::erase_if(worked_in_, [&](const BranchPtr& branch) {
    if (branch == session_.branch_ || suspended_.contains(branch)) return false;
    if (branch->is_unprepared() && !branch->has_sessions()) {
      branch->abandonment.start(patience, [&core = session_.core(), &left = *branch] {
        core.warn(fmt::format("transaction {} was backed out", left.name()),
                  {Reason::backed_out, "its connection has ended, and no other has prepared it"});
        core.branches.doom(left);
      });
    }
    return true;
  });
}

bool XaConnection::has_unfinished_work() const {
  return std::ranges::any_of(worked_in_, [](const BranchPtr& branch) {
    return branch->is_unprepared() || branch->state == Branch::State::prepared;
  });
}

XaCode XaConnection::open() {
  session_.is_coordinated_ = true;
  return XaCode::ok;
}

XaCode XaConnection::close() {
  if (session_.branch_) return XaCode::out_of_turn;
  session_.is_coordinated_ = false;
  return XaCode::ok;
}

bool XaConnection::may_finish(const Branch& branch) const {
  return branch.user == session_.principal.user || session_.core().authorities.is_administrator(session_.principal);
}

// Another user is told to try again later. Told that the branch is unknown, a coordinator would forget its decision.
tl::expected<BranchPtr, XaCode> XaConnection::find(const Xid& xid) {
  if (!xid.is_valid()) return tl::make_unexpected(XaCode::invalid);
  Core& core = session_.core();
  BranchPtr branch = core.branches.find(xid);
  // Whoever has just finished it may still be waiting for the sync.
  if (!branch) return session_.await_store(), tl::make_unexpected(XaCode::unknown_xid);
  if (branch == session_.branch_ || may_finish(*branch)) return branch;
  core.warn(fmt::format("user '{}' may not touch transaction {}", session_.principal.user, branch->name()),
            {Reason::not_authorized, fmt::format("it belongs to user '{}'", branch->user)});
  return tl::make_unexpected(XaCode::unavailable);
}

tl::expected<BranchPtr, XaCode> XaConnection::find_idle(const Xid& xid) {
  auto branch = find(xid);
  if (!branch) return branch;
  if (!(*branch)->is_unprepared()) session_.await_store();
  return (*branch)->has_sessions() ? tl::make_unexpected(XaCode::out_of_turn) : branch;
}

void XaConnection::enter(const BranchPtr& branch) {
  std::erase_if(worked_in_, [](const BranchPtr& earlier) { return !earlier->is_unprepared(); });
  worked_in_.insert(branch);
  branch->abandonment.cancel();
  ++branch->working;
  session_.branch_ = branch;
}

XaCode XaConnection::start(const Xid& xid, Start how) {
  if (!xid.is_valid()) return XaCode::invalid;
  if (session_.branch_) return XaCode::out_of_turn;
  if (session_.has_open_unit()) return XaCode::outside_work;
  Core& core = session_.core();
  if (how == Start::anew) {
    if (core.branches.find(xid)) return XaCode::duplicate_xid;
    if (const BranchPtr started = core.branches.start(xid, session_.principal.user)) return enter(started), XaCode::ok;
    core.warn(
        "an XA transaction was refused",
        {Reason::resource_problem,
         fmt::format("there are as many as --max-transactions {} allows; see DISPLAY TRANS(*)", core.limits.branches)});
    return XaCode::error;
  }
  const auto found = find(xid);
  if (!found) return found.error();
  const BranchPtr& branch = *found;
  if (!branch->is_unprepared() || suspended_.contains(branch) != (how == Start::resume)) return XaCode::out_of_turn;
  branch->suspended -= suspended_.erase(branch);
  if (branch->state == Branch::State::rollback_only) return XaCode::rolled_back;
  enter(branch);
  return XaCode::ok;
}

XaCode XaConnection::end(const Xid& xid, End how) {
  const auto found = find(xid);
  if (!found) return found.error();
  const BranchPtr& branch = *found;
  if (branch == session_.branch_) {
    --branch->working;
    session_.branch_.reset();
  } else if (how != End::suspend && suspended_.erase(branch) > 0) {
    --branch->suspended;
  } else {
    return XaCode::out_of_turn;
  }
  if (branch->state == Branch::State::rollback_only) return XaCode::rolled_back;
  if (how == End::fail) branch->state = Branch::State::rollback_only;
  if (how == End::suspend) {
    suspended_.insert(branch);
    ++branch->suspended;
  }
  return XaCode::ok;
}

XaCode XaConnection::prepare(const Xid& xid) {
  const auto found = find_idle(xid);
  if (!found) return found.error();
  Branch& branch = **found;
  Branches& branches = session_.core().branches;
  if (!branch.is_unprepared()) return XaCode::out_of_turn;
  if (branch.state == Branch::State::rollback_only) return branches.back_out(branch), XaCode::rolled_back;
  if (!has_work(branch)) return branches.forget(branch), XaCode::read_only;
  branches.prepare(branch);
  session_.await_store();
  return XaCode::ok;
}

XaCode XaConnection::commit(const Xid& xid, bool one_phase) {
  const auto found = find_idle(xid);
  if (!found) return found.error();
  Branch& branch = **found;
  Branches& branches = session_.core().branches;
  if (branch.is_heuristic()) return heuristic_outcome_of(branch);
  if (one_phase != branch.is_unprepared()) return XaCode::out_of_turn;
  if (branch.state == Branch::State::rollback_only) return branches.back_out(branch), XaCode::rolled_back;
  session_.ticket_ = std::max(session_.ticket_, branches.commit(branch));
  return XaCode::ok;
}

XaCode XaConnection::roll_back(const Xid& xid) {
  const auto found = find_idle(xid);
  if (!found) return found.error();
  Branch& branch = **found;
  if (branch.is_heuristic()) return heuristic_outcome_of(branch);
  const bool was_stored = !branch.is_unprepared();
  if (branch.unit->has_shared_steps()) session_.await_group();
  session_.core().branches.back_out(branch);
  if (was_stored) session_.await_store();
  return XaCode::ok;
}

XaCode XaConnection::forget(const Xid& xid) {
  const auto found = find_idle(xid);
  if (!found) return found.error();
  if (!(*found)->is_heuristic()) return XaCode::out_of_turn;
  session_.core().branches.forget(**found);
  session_.await_store();
  return XaCode::ok;
}

std::optional<std::vector<Xid>> XaConnection::recover(std::size_t most, bool starts_scan, bool ends_scan) {
  if (starts_scan) scanned_to_ = 0;
  if (!scanned_to_) return std::nullopt;
  std::vector<Xid> found;
  while (found.size() < most) {
    const Branch* next = session_.core().branches.next_to_recover(*scanned_to_);
    if (next == nullptr) break;
    scanned_to_ = next->number;
    if (may_finish(*next)) found.push_back(next->xid);
  }
  if (ends_scan) scanned_to_.reset();
  session_.await_store();
  return found;
}

}  // namespace psgate::broker
