#include "broker/xa/branch_recovery.hpp"

#include "broker/core.hpp"
#include "broker/record.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

bool BranchRecovery::add(const store::PutObject& stored) {
  BranchRecord record;
  if (!unpack(stored.record, record)) return false;
  Branch* branch = branches_.emplace_back(&core_.branches.install(record));
  for (const auto& [sequence, queue] : record.puts) claims_[sequence] = {branch, queue};
  for (const auto& [sequence, backout_count] : record.gets) claims_[sequence] = {branch, {}, backout_count};
  return true;
}

bool BranchRecovery::claim(Entry& entry, const QueuePtr& queue) {
  const auto found = claims_.find(entry.sequence);
  if (found == claims_.end()) return false;
  const Claim& claim = found->second;
  if (claim.put_to) return claim.branch->stored_puts.push_back(std::move(entry)), true;
  if (!queue) return false;
  entry.backout_count = claim.backout_count;
  claim.branch->unit->restore_take(queue, std::move(entry));
  return true;
}

void BranchRecovery::finish(const std::unordered_map<std::uint64_t, QueuePtr>& queues) {
  for (Branch* branch : branches_) {
    std::ranges::sort(branch->stored_puts, {}, &Entry::sequence);
    for (const Entry& entry : branch->stored_puts) {
      const std::uint64_t to = *claims_.at(entry.sequence).put_to;
      if (to == Retained::queue_number) {
        core_.retained.keep_again(*branch->unit, entry);
      } else if (const auto queue = queues.find(to); queue != queues.end()) {  // Unless its subscription has ended.
        branch->unit->put(queue->second, entry);
      }
    }
  }
}

}  // namespace psgate::broker
