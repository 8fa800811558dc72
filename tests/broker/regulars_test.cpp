// A group of changes waits for callers only when they are known to be coming.
#include "tests/broker/rig.hpp"

namespace psgate::broker::regulars_test {
namespace {

using namespace std::chrono_literals;

class CommitWaits : public BrokerTest {
 protected:
  static constexpr Duration sync_time = 10ms;

  std::shared_ptr<const bool> commit_by(std::size_t number) {
    EXPECT_EQ(client(number).put("Q", {.body = "x", .persistent = true}), Reason::none);
    auto settled = client(number).settled();
    run();
    return settled;
  }
  bool sync_slowly() {
    advance(sync_time);
    return sync_one();
  }
  [[nodiscard]] bool is_waiting() { return !core().committer.is_sent(core().committer.latest()); }

  // The second misses the first one's group, which is then synced.
  std::shared_ptr<const bool> just_miss() {
    commit_by(0);
    auto second = commit_by(1);
    sync_slowly();
    return second;
  }
};

TEST_F(CommitWaits, ACallerAloneNeverWaits) {
  for (int round = 0; round < 3; ++round) {
    commit_by(0);
    EXPECT_FALSE(is_waiting());
    sync_slowly();
  }
}

TEST_F(CommitWaits, TwoThatTakeTurnsComeToShareEachSync) {
  const auto second = just_miss();
  EXPECT_TRUE(is_waiting());
  const auto first = commit_by(0);
  EXPECT_FALSE(is_waiting());
  EXPECT_FALSE(*first || *second);
  sync_slowly();
  EXPECT_TRUE(*first && *second);
}

TEST_F(CommitWaits, AStallIsNoReasonToWait) {
  commit_by(0);
  commit_by(1);
  advance(3s);
  sync_one();
  EXPECT_FALSE(is_waiting());
}

TEST_F(CommitWaits, OneInVainEndsAfterHalfASyncAndIsNotTriedAgainAtOnce) {
  const auto second = just_miss();
  advance(sync_time / 2 - 1ms);
  EXPECT_TRUE(is_waiting());
  advance(1ms);
  EXPECT_FALSE(is_waiting());
  commit_by(0);
  sync_slowly();
  EXPECT_TRUE(*second);
  EXPECT_FALSE(is_waiting());
}

}  // namespace
}  // namespace psgate::broker::regulars_test
