// A prepared branch, or the memory of a heuristic outcome, as the store keeps it.
#pragma once

#include "broker/xa/branch.hpp"

namespace psgate::broker {

// Its gets stay where they were. Its persistent puts are entries under the branch's own number, in place of a queue's,
// so that nothing that overlooks the branch can take them for committed. The `fields` lists are part of the format.
struct BranchRecord {
  static constexpr std::string_view stored_kind = "branch";

  struct Put {
    std::uint64_t sequence = 0, queue = 0;

    static void fields(auto& self, auto& io) { io(self.sequence, self.queue); }
  };
  struct Get {
    std::uint64_t sequence = 0;
    std::int32_t backout_count = 0;  // HARDENBO may have stored a higher one.

    static void fields(auto& self, auto& io) { io(self.sequence, self.backout_count); }
  };

  std::uint64_t number = 0;
  Xid xid;
  std::string user;
  WallTime started{}, prepared{};
  Branch::State state = Branch::State::prepared;
  std::vector<Put> puts;
  std::vector<Get> gets;

  static void fields(auto& self, auto& io) {
    io(self.number, self.xid, self.user, self.started, self.prepared, self.state, self.puts, self.gets);
  }
};

}  // namespace psgate::broker
