// What of an XA branch waits for a sync.
#include "broker/xa/connection.hpp"
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

class SyncingBranches : public BrokerTest {
 protected:
  ~SyncingBranches() override { connections_.clear(); }

  static Xid xid(std::size_t number) { return {1, std::to_string(number), ""}; }
  XaConnection& xa(std::size_t number) {
    return connections_.try_emplace(number, client(number).session).first->second;
  }
  void work(std::size_t number) {
    EXPECT_EQ(xa(number).start(xid(number), XaConnection::Start::anew), XaCode::ok);
    EXPECT_EQ(client(number).put("Q", {.body = "x", .persistent = true, .syncpoint = true}), Reason::none);
    EXPECT_EQ(xa(number).end(xid(number), XaConnection::End::success), XaCode::ok);
    sync();
  }

 private:
  std::map<std::size_t, XaConnection> connections_;
};

TEST_F(SyncingBranches, PreparesAreAnsweredOnlyAfterOneSyncThatTheyShare) {
  work(0);
  work(1);
  const std::size_t commits = store.commits;
  EXPECT_EQ(xa(0).prepare(xid(0)), XaCode::ok);
  EXPECT_EQ(xa(1).prepare(xid(1)), XaCode::ok);
  const auto first = client(0).settled(), second = client(1).settled();
  run();
  EXPECT_FALSE(*first || *second);
  sync();
  EXPECT_TRUE(*first && *second);
  EXPECT_EQ(store.commits, commits + 1);
}

TEST_F(SyncingBranches, NobodyHearsOfACommitOrSeesItsPutsBeforeItsSyncAndTheBodyIsWrittenOnce) {
  work(0);
  EXPECT_EQ(xa(0).prepare(xid(0)), XaCode::ok);
  sync();
  EXPECT_EQ(xa(0).commit(xid(0), false), XaCode::ok);
  EXPECT_EQ(xa(1).commit(xid(0), false), XaCode::unknown_xid);
  const auto first = client(0).settled(), second = client(1).settled();
  run();
  EXPECT_FALSE(*first || *second);
  EXPECT_EQ(contents("Q"), "");
  sync();
  EXPECT_TRUE(*first && *second);
  EXPECT_EQ(contents("Q"), "x");
  EXPECT_EQ(store.messages_written, 1U);
}

}  // namespace
}  // namespace psgate::broker
