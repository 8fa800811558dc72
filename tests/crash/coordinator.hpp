// A transaction coordinator whose log is the driver's memory, and so outlives every gateway.
#pragma once

#include "tests/crash/client.hpp"

namespace psgate::tests::crash {

// It has one branch at a time. Since it recovers, none of its two-phase units stays in doubt.
class Coordinator {
 public:
  // Finishes the branch that the last crash cut off. start() does that too.
  [[nodiscard]] Status recover(Client& client);
  [[nodiscard]] Status start(Client& client);

  [[nodiscard]] Status commit_in_one_phase(Client& client);
  [[nodiscard]] Status prepare(Client& client);
  // Of a prepared branch.
  [[nodiscard]] Status finish(Client& client, Outcome outcome);

 private:
  enum class Phase { preparing, prepared, finishing };

  [[nodiscard]] Status send_decision(Client& client, bool is_repeated);

  tests::Xid xid_{.format = 1, .global = "crash"};
  std::size_t started_ = 0;
  std::optional<Unit> logged_;  // With the outcome that has been decided.
  Phase phase_ = Phase::preparing;
};

}  // namespace psgate::tests::crash
