// Every XA branch that has not ended, and what each change of state does to its work and to the store.
#pragma once

#include <map>

#include "broker/committer.hpp"
#include "broker/xa/branch_record.hpp"

namespace psgate::broker {

// Whether a change is in turn is for the caller to know: see XaConnection.
class Branches {
 public:
  enum class Resolution { commit, back_out, forget };

  explicit Branches(Core& core) : core_(core) {}

  // Oldest first.
  [[nodiscard]] std::vector<std::uint64_t> numbers() const;
  // These give null if there is none.
  [[nodiscard]] const Branch* find(std::uint64_t number) const;
  [[nodiscard]] BranchPtr find(const Xid& xid);
  // The oldest after that number that is prepared or heuristically completed.
  [[nodiscard]] const Branch* next_to_recover(std::uint64_t after) const;
  [[nodiscard]] const Branch* holder_of(const Queue& queue) const;

  // Null if there are as many as the limit allows.
  [[nodiscard]] BranchPtr start(const Xid& xid, const std::string& user);
  void prepare(Branch& branch);
  // These end it, whether it is prepared or not.
  Ticket commit(Branch& branch);
  void back_out(Branch& branch);
  void forget(Branch& branch);
  // Backs out an unprepared one. It ends as soon as no session is in it.
  void doom(Branch& branch);
  void doom_all_unprepared();
  // An operator's decision.
  [[nodiscard]] Status resolve(std::uint64_t number, Resolution resolution);

  // Puts a stored one back, as yet with no work.
  Branch& install(const BranchRecord& record);

 private:
  friend class SharedBranches;

  // Commits or backs out its work.
  Ticket settle(Branch& branch, bool commits);
  BranchPtr add(BranchPtr branch);
  void drop_stored_puts(Branch& branch);
  void store(const Branch& branch, BranchRecord record);

  Core& core_;
  std::map<std::uint64_t, BranchPtr> by_number_;
  std::map<Xid, BranchPtr> by_xid_;
};

}  // namespace psgate::broker
