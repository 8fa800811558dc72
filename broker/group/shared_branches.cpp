#include "broker/group/shared_branches.hpp"

#include "broker/core.hpp"
#include "broker/group/claims.hpp"
#include "broker/record.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

// Its `fields` list is part of the group's format.
struct SharedBranches::Record {
  BranchRecord branch;  // With no puts or gets, and its number in the key. If ended, its member has yet to know.
  std::string member;
  bool is_decided = false, commits = false;
  std::size_t puts = 0, gets = 0;  // On shared queues.
  std::vector<std::string> queues;

  static void fields(auto& self, auto& io) {
    io(self.branch, self.member, self.is_decided, self.commits, self.puts, self.gets, self.queues);
  }

  void describe(Branch& known, const std::string& key) const {
    known.member = member;
    known.group_key = key;
    known.shared_work = {puts, gets, {queues.begin(), queues.end()}};
    if (is_decided) known.commits = commits;
  }
};

void SharedBranches::prepare(Branch& branch) {
  branch.member = core_.catalog.queue_manager().name;
  branch.group_key = fmt::format("{}{} {}", key_prefix, branch.member, branch.name());
  for (Step& step : branch.unit->extract_shared_steps()) {
    if (auto* put = std::get_if<steps::Put>(&step)) {
      if (!put->entry.delivery) put->entry.arrived = branch.prepared;
      group_.mirror().store(*put, branch.group_key);
      ++branch.shared_work.puts;
      branch.shared_work.queues.insert(put->queue->name());
    } else {
      const auto& take = std::get<steps::Take>(step);
      group_.claims().prepare(take.entry, branch.group_key);
      Mirror::hand_over(take);
      ++branch.shared_work.gets;
      branch.shared_work.queues.insert(take.queue->name());
    }
  }
  note_state(branch);
}

void SharedBranches::decide(Branch& branch, bool commits) {
  if (branch.commits) return;  // Another member has.
  branch.commits = commits;
  group_.changes().commits[branch.group_key] = commits;
}

void SharedBranches::note_state(const Branch& branch) {
  std::string& stored = group_.changes().objects[branch.group_key].record;
  if (branch.state == Branch::State::ended && !branch.is_foreign) return stored.clear();
  const Branch::Work& work = branch.shared_work;
  stored = pack(Record{{0, branch.xid, branch.user, branch.started, branch.prepared, branch.state},
                       branch.member,
                       branch.commits.has_value(),
                       branch.commits.value_or(false),
                       work.puts,
                       work.gets,
                       {work.queues.begin(), work.queues.end()}});
}

void SharedBranches::follow(const std::string& key, const std::string& record) {
  if (record.empty()) return follow_foreign(key, nullptr);
  Record read;
  if (!unpack(record, read)) throw store::Failure(fmt::format("the {} of group {} is damaged", key, group_.name()));
  if (read.member == core_.catalog.queue_manager().name) return follow_own(key, read);
  follow_foreign(key, read.branch.state != Branch::State::ended ? &read : nullptr);
}

void SharedBranches::follow_own(const std::string& key, const Record& record) {
  constexpr int hexadecimal = 16;
  Branches& branches = core_.branches;
  const auto found = branches.by_number_.find(std::stoull(key.substr(key.rfind(' ')), nullptr, hexadecimal));
  if (found == branches.by_number_.end()) {
    // If it has not ended, this member's store has been lost or restored, and only the shared work is left.
    const bool has_ended = record.branch.state == Branch::State::ended;
    if (has_ended) group_.changes().objects[key] = {};
    return follow_foreign(key, has_ended ? nullptr : &record);
  }
  const BranchPtr branch = found->second;
  record.describe(*branch, key);
  if (!record.is_decided || branch->state == record.branch.state) return;
  if (branch->state == Branch::State::prepared) branches.settle(*branch, record.commits);
  if (record.branch.state == Branch::State::ended) return branches.forget(*branch);
  branches.drop_stored_puts(*branch);
  branch->state = record.branch.state;
  branches.store(*branch, {});
}

void SharedBranches::follow_foreign(const std::string& key, const Record* record) {
  Branches& branches = core_.branches;
  const auto number = foreign_numbers_.find(key);
  const auto found = branches.by_number_.find(number != foreign_numbers_.end() ? number->second : 0);
  Branch* known = found != branches.by_number_.end() ? found->second.get() : nullptr;
  if (record == nullptr) {
    foreign_numbers_.erase(key);
    if (known == nullptr) return;
    known->group_key.clear();  // The store knows already.
    return branches.forget(*known);
  }
  if (known == nullptr) {
    BranchRecord renumbered = record->branch;
    renumbered.number = foreign_numbers_[key] = core_.ids.next();
    known = &branches.install(renumbered);
    known->is_foreign = true;
  }
  known->state = record->branch.state;
  record->describe(*known, key);
}

}  // namespace psgate::broker
