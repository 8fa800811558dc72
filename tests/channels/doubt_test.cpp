// Batches that are cut short, between two gateways.
#include <random>

#include "tests/channels/world.hpp"

namespace psgate::gateway {
namespace {

class Doubt : public World {
 protected:
  // The sender has asked for a commit, which the receiver has made or not, and then the wire broke.
  void leave_in_doubt(bool is_committed) {
    run_pair();
    wires.back().ends.at(is_committed ? 0 : 1).is_held = true;
    send({"1", "2"});
    wires.clear();
    send({"3"});
    ASSERT_THAT(a->status(), Shows("STATUS(RETRYING) INDOUBT(YES) CURMSGS(2) CURSEQNO(2) LSTSEQNO(0)"));
  }
};

TEST_F(Doubt, ABatchThatArrivedIsNotSentAgain) {
  leave_in_doubt(true);
  b->crash_and_restart(), a->crash_and_restart();
  EXPECT_THAT(b->bodies(), ElementsAre("1", "2", "3"));
}

TEST_F(Doubt, ABatchThatDidNotArriveIsSentAgainInItsPlace) {
  leave_in_doubt(false);
  b->crash_and_restart(), a->crash_and_restart();
  EXPECT_THAT(b->bodies(), ElementsAre("1", "2", "3"));
}

TEST_F(Doubt, ItsMessagesAreOutOfEveryonesReachUntilItIsResolved) {
  leave_in_doubt(false);
  a->mqsc("STOP CHANNEL(C)");
  a->crash_and_restart();
  EXPECT_EQ(a->depth("B"), 1U);
  EXPECT_THAT(a->mqsc("CLEAR QLOCAL(B)"), HasSubstr("uncommitted"));
  EXPECT_THAT(a->mqsc("DELETE CHANNEL(C)"), HasSubstr("(4025)"));
  a->define("DEFINE CHANNEL(D) CHLTYPE(SDR) LIKE(C)");
  EXPECT_THAT(a->mqsc("START CHANNEL(D)"), HasSubstr("(4025)"));
  EXPECT_THAT(a->mqsc("RESOLVE CHANNEL(C)"), HasSubstr("(3053)"));
  EXPECT_THAT(a->mqsc("RESOLVE CHANNEL(C) ACTION(BACKOUT)"), HasSubstr("2 message(s)"));
  EXPECT_THAT(a->bodies("B"), ElementsAre("1", "2", "3"));
  EXPECT_THAT(a->mqsc("DELETE CHANNEL(C)"), HasSubstr("AMQ8015"));
  a->define("DEFINE CHANNEL(C) CHLTYPE(SDR) LIKE(D)");
  EXPECT_THAT(a->mqsc("DISPLAY CHSTATUS(C) SAVED"), HasSubstr("AMQ8420"));
}

TEST_F(Doubt, OnlyTheQueueManagerThatItIsInDoubtWithCanSettleIt) {
  leave_in_doubt(true);
  Site& z = site("Z", "DEFINE CHANNEL(C) CHLTYPE(RCVR); DEFINE QREMOTE(B) RQMNAME(Z); DEFINE QLOCAL(IN)");
  a->define("ALTER CHANNEL(C) CONNAME(Z); START CHANNEL(C)");
  EXPECT_THAT(a->status(), HasSubstr("in doubt with B, but this is Z"));
  a->define("RESOLVE CHANNEL(C) ACTION(COMMIT); START CHANNEL(C)");
  EXPECT_THAT(z.bodies(), ElementsAre("3"));
}

TEST_F(Doubt, ANewQueueManagerOfTheSameNameCannotSettleIt) {
  leave_in_doubt(true);
  sites.pop_back();
  advance(1s);
  b = &site("B", "DEFINE CHANNEL(C) CHLTYPE(RCVR); DEFINE QLOCAL(IN)");
  a->mqsc("START CHANNEL(C)");
  EXPECT_THAT(a->status(), AllOf(Shows("INDOUBT(YES)"), HasSubstr("B has been replaced")));
}

TEST_F(Doubt, NeitherEndSpeaksBeforeItsStoreHasIt) {
  run_pair("BATCHINT(500)");
  send({"1"});
  a->holds_syncs = b->holds_syncs = true;
  advance(500ms);
  EXPECT_THAT(b->status(), Shows("CURMSGS(1) SUBSTATE(RECEIVE)"));
  a->holds_syncs = false;
  settle();
  EXPECT_THAT(a->status(), Shows("INDOUBT(YES)"));
  // Nor does a new connection learn of a commit that a crash could still undo.
  a->crash_and_restart();
  settle();
  EXPECT_THAT(a->status(), Shows("INDOUBT(YES) SUBSTATE(RESYNCH)"));
  b->holds_syncs = false;
  b->crash_and_restart();
  advance(61s);
  EXPECT_THAT(b->bodies(), ElementsAre("1"));
}

TEST_F(Doubt, AConnectionThatHasBeenReplacedCannotCommit) {
  run_pair();
  Wire& old = wires.back();
  old.ends[1].is_held = true;
  send({"once"});
  a->crash_and_restart();
  settle();
  old.ends[1].is_held = false;
  EXPECT_THAT(b->bodies(), ElementsAre("once"));
  EXPECT_THAT(b->status(), Shows("MSGS(1)"));
}

TEST_F(Doubt, ABatchHeartbeatThatIsNotAnsweredAvoidsIt) {
  run_pair("BATCHHB(1000)");
  advance(2s);
  wires.back().ends[1].is_held = true;
  send({"1"});
  advance(30s);
  EXPECT_THAT(a->status(), Shows("STATUS(RETRYING) INDOUBT(NO)"));
  EXPECT_EQ(a->depth("B"), 1U);
}

TEST_F(Doubt, NumbersThatDifferStopTheChannelUntilEitherEndIsReset) {
  run_pair();
  send({"1"});
  b->mqsc("RESET CHANNEL(C) SEQNUM(40)");
  send({"2"});
  EXPECT_THAT(a->status(), AllOf(Shows("STATUS(RETRYING) INDOUBT(NO)"), HasSubstr("expects sequence number 40")));
  b->mqsc("RESET CHANNEL(C) SEQNUM(2)");
  a->mqsc("START CHANNEL(C)");
  a->define("STOP CHANNEL(C); RESET CHANNEL(C) SEQNUM(700); START CHANNEL(C)");
  send({"3"});
  EXPECT_THAT(b->status(), Shows("LSTSEQNO(700)"));
  EXPECT_THAT(b->bodies(), ElementsAre("1", "2", "3"));
}

// Each step is one small event, so a crash or a cut can fall between any two.
TEST_F(Doubt, NothingIsLostRepeatedOrReorderedWhateverTheOrderOfEvents) {
  run_pair("BATCHSZ(4) SHORTTMR(0) SHORTRTY(999999)");
  std::mt19937 dice(7);
  Texts sent;
  for (int round = 0; round < 40; ++round) {
    a->holds_syncs = b->holds_syncs = false;
    for (int count = 0; count < 10; ++count) a->put({"IN", "B"}, sent.emplace_back(std::to_string(sent.size())));
    while (a->run() || a->sync()) {
    }
    for (auto steps = dice() % 150; steps > 0; --steps) {
      Site& end = dice() % 2 == 0 ? *a : *b;
      const auto event = dice() % 4;
      if (event == 0) end.run(), clock.advance(30ms);
      if (event == 1) end.sync();
      if (event > 1) std::ranges::for_each(wires, [&](Wire& wire) { wire.carry(event % 2, 1 + dice() % 2000); });
    }
    const auto mishap = dice() % 3;
    mishap == 0 ? wires.clear() : (mishap == 1 ? a : b)->crash_and_restart();
  }
  advance(1s);
  EXPECT_EQ(b->bodies(), sent);
  EXPECT_THAT(a->status(), Shows("STATUS(RUNNING) LSTSEQNO(400)"));
  EXPECT_GT(calls, 20U);
}

}  // namespace
}  // namespace psgate::gateway
