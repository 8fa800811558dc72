// Gives prepared branches their work back as the store is loaded.
#pragma once

#include <unordered_map>

#include "broker/xa/branches.hpp"

namespace psgate::broker {

class BranchRecovery {
 public:
  explicit BranchRecovery(Core& core) : core_(core) {}

  // False if the record cannot be read.
  [[nodiscard]] bool add(const store::PutObject& stored);
  // Takes the entry if a branch has put it or got it, and says so. `queue` is null unless it is stored under one.
  [[nodiscard]] bool claim(Entry& entry, const QueuePtr& queue);
  // With the queues by number.
  void finish(const std::unordered_map<std::uint64_t, QueuePtr>& queues);

 private:
  struct Claim {
    Branch* branch;
    std::optional<std::uint64_t> put_to;
    std::int32_t backout_count = 0;  // Of a get.
  };

  Core& core_;
  std::vector<Branch*> branches_;
  std::unordered_map<std::uint64_t, Claim> claims_;  // By sequence number.
};

}  // namespace psgate::broker
