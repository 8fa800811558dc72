// The names and the answers of X/Open's XA interface.
#pragma once

#include <cstdint>
#include <string>

namespace psgate::broker {

// A coordinator's name for one branch of a global transaction. Its `fields` list is part of the store format.
struct Xid {
  std::int32_t format = 0;
  std::string global, branch;

  [[nodiscard]] bool is_valid() const {
    constexpr std::size_t longest = 64;
    return format != -1 && !global.empty() && global.size() <= longest && branch.size() <= longest;
  }
  friend auto operator<=>(const Xid&, const Xid&) = default;
  static void fields(auto& self, auto& io) { io(self.format, self.global, self.branch); }
};

// The values are the specification's.
enum class XaCode : std::int32_t {
  ok = 0,
  read_only = 3,
  heuristic_rollback = 6,
  heuristic_commit = 7,
  rolled_back = 100,
  no_asynchronous_calls = -2,
  error = -3,
  unknown_xid = -4,
  invalid = -5,
  out_of_turn = -6,
  unavailable = -7,
  duplicate_xid = -8,
  outside_work = -9,
};

}  // namespace psgate::broker
