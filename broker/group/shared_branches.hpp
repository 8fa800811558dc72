// Prepared XA branches in a queue sharing group. Every member has each of them among its Branches, and so can finish
// it.
//
// Whoever decides a branch settles its work on shared queues and records the decision. The member that prepared it
// follows that for its own queues, at once or when it returns.
#pragma once

#include "broker/group/group.hpp"
#include "broker/xa/branch.hpp"

namespace psgate::broker {

class SharedBranches {
 public:
  static constexpr std::string_view key_prefix = "branch ";

  SharedBranches(Core& core, Group& group) : core_(core), group_(group) {}

  // What is done here. The first takes the work on shared queues out of its unit.
  void prepare(Branch& branch);
  void decide(Branch& branch, bool commits);
  void note_state(const Branch& branch);

  // What the store says.
  void follow(const std::string& key, const std::string& record);

 private:
  struct Record;

  void follow_own(const std::string& key, const Record& record);
  void follow_foreign(const std::string& key, const Record* record);

  Core& core_;
  Group& group_;
  std::map<std::string, std::uint64_t> foreign_numbers_;  // By key.
};

}  // namespace psgate::broker
