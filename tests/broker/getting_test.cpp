// Gets, browses, locks, waits and groups.
#include "tests/broker/rig.hpp"

namespace psgate::broker {
namespace {

using namespace std::chrono_literals;
using enum GetRequest::Mode;
using Getting = BrokerTest;
using Browsing = BrokerTest;

TEST_F(Getting, MatchesByEitherId) {
  for (const std::uint8_t id : {1, 2, 3}) put("Q", {.body = std::to_string(id), .correl_id = correl(id)});
  const MsgId last = entries("Q").at(2).envelope.msg_id;
  EXPECT_EQ(client().get("Q", {.match = {.msg_id = last, .correl_id = correl(2)}}), as_text(Reason::no_msg_available));
  EXPECT_EQ(client().get("Q", {.match = {.msg_id = last}}), "3");
  EXPECT_EQ(client().drain("Q", {.match = {.correl_id = correl(2)}}), "2");
}

TEST_F(Getting, NeedsTheRightOpenOptions) {
  ASSERT_EQ(client().open({.address = {"Q"}}), Reason::none);
  EXPECT_EQ(client().get("Q"), as_text(Reason::not_open_for_input));
  EXPECT_EQ(client().get("Q", {browse_first}), as_text(Reason::not_open_for_browse));
  EXPECT_EQ(reason_of(client().handle("Q").put(plain(), {})), Reason::not_open_for_output);
}

TEST_F(Getting, ExclusiveInputKeepsOutOtherReadersOnly) {
  ASSERT_EQ(client().open({.address = {"Q"}, .input = InputMode::exclusive}), Reason::none);
  EXPECT_EQ(client(1).open({.address = {"Q"}, .input = InputMode::shared}), Reason::object_in_use);
  EXPECT_EQ(client(1).open({.address = {"Q"}, .browse = true, .output = true}), Reason::none);
  client().close("Q");
  EXPECT_EQ(client(2).open({.address = {"Q"}, .input = InputMode::shared}), Reason::none);
  EXPECT_EQ(client().open({.address = {"Q"}, .input = InputMode::exclusive}), Reason::object_in_use);
}

TEST_F(Getting, BackingOutRestoresThePlaceAndCounts) {
  put("Q", {"a"});
  put("Q", {"b"});
  for (const std::int32_t count : {0, 1, 2}) {
    EXPECT_EQ(client().start_get("Q", {.syncpoint = in_unit})->entry.backout_count, count);
    EXPECT_EQ(contents("Q"), "b");
    client().session.back_out();
  }
  EXPECT_EQ(contents("Q"), "a b");
}

TEST_F(Getting, OnlyAHardenedCountIncludesACrash) {
  alter_queue("Q", [](auto& queue) { queue.harden_backout = true; });
  for (const char* queue : {"Q", "Q2"}) put(queue, {.body = "a", .persistent = true});
  sync();
  EXPECT_EQ(client().get("Q2", {.syncpoint = in_unit}), "a");
  EXPECT_TRUE(*client().settled());
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "a");
  EXPECT_FALSE(*client().settled());
  sync();
  restart();
  EXPECT_EQ(entries("Q").at(0).backout_count, 1);
  EXPECT_EQ(entries("Q2").at(0).backout_count, 0);
}

TEST_F(Getting, SyncpointIfPersistentTakesOthersForGood) {
  put("Q", {"a"});
  put("Q", {.body = "b", .persistent = true});
  sync();
  EXPECT_EQ(client().drain("Q", {.syncpoint = GetRequest::Syncpoint::if_persistent}), "a b");
  client().session.back_out();
  EXPECT_EQ(contents("Q"), "b");
}

TEST_F(Getting, AMessageThatDoesNotFitStaysAndUsesNoneOfMaxumsgs) {
  alter_queue_manager([](auto& q_mgr) { q_mgr.max_uncommitted = 1; });
  put("Q", {"a"});
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit, .accept = [](const Entry&, Position) { return false; }}),
            "nothing");
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "a");
}

TEST_F(Getting, NeverMeetsAnExpiredMessageThoughItsTimerIsLate) {
  put("Q", {.body = "a", .expires = after(1s)});
  put("Q", {"b"});
  clock.advance(1s);
  EXPECT_EQ(client().get("Q"), "b");
}

TEST_F(Getting, WaitersAreServedSpecificFirstThenInTurnUntilTheyTimeOut) {
  const auto first = client(1).start_get("Q", {.wait = 1s});
  const auto second = client(2).start_get("Q", {.wait = 1s});
  const auto specific = client(3).start_get("Q", {.match = {.correl_id = correl(1)}, .wait = Duration::max()});
  put("Q", {.body = "a", .correl_id = correl(1)});
  put("Q", {"b"});
  advance(999ms);
  EXPECT_EQ(specific->text, "a");
  EXPECT_EQ(first->text, "b");
  EXPECT_EQ(second->text, "waiting");
  advance(1ms);
  EXPECT_EQ(second->text, as_text(Reason::no_msg_available));
}

TEST_F(Getting, AWaiterThatHasGoneTakesNothing) {
  const auto gone = client(1).start_get("Q", {.wait = 1s});
  put("Q", {"a"});
  disconnect(1);
  advance(1s);
  EXPECT_EQ(gone->text, "waiting");
  EXPECT_EQ(contents("Q"), "a");
}

TEST_F(Getting, StrictOrderAllowsOneReaderAndNothingPastAnUncommittedGet) {
  alter_queue("Q", [](auto& queue) { queue.strict_order = true; });
  put("Q", {"a"});
  put("Q", {"b"});
  EXPECT_EQ(client().get("Q", {.syncpoint = in_unit}), "a");
  EXPECT_EQ(client(1).open({.address = {"Q"}, .input = InputMode::shared}), Reason::object_in_use);
  client().close("Q");
  const auto next = client(1).start_get("Q", {.wait = 1h});
  run();
  EXPECT_EQ(next->text, "waiting");
  client().session.back_out();
  run();
  EXPECT_EQ(next->text, "a");
}

TEST_F(Browsing, MovesACursorThatAGetCanUse) {
  for (const char* body : {"a", "b", "c"}) put("Q", {body});
  EXPECT_EQ(client().get("Q", {get_under_cursor}), as_text(Reason::no_msg_under_cursor));
  EXPECT_EQ(client().get("Q", {browse_next}), "a");
  EXPECT_EQ(client().get("Q", {browse_next}), "b");
  EXPECT_EQ(client().get("Q", {get_under_cursor}), "b");
  EXPECT_EQ(client().get("Q", {browse_under_cursor}), as_text(Reason::no_msg_under_cursor));
  put("Q", {.body = "urgent", .priority = 9});
  EXPECT_EQ(client().drain("Q", {browse_next}), "c");
  EXPECT_EQ(client().get("Q", {browse_first}), "urgent");
}

TEST_F(Browsing, MeetsAgainWhatDidNotFit) {
  put("Q", {"a"});
  EXPECT_EQ(client().get("Q", {.mode = browse_next, .accept = [](const Entry&, Position) { return false; }}),
            "nothing");
  EXPECT_EQ(client().drain("Q", {browse_next}), "a");
}

TEST_F(Browsing, LockHidesFromOtherHandlesUntilUnlocked) {
  put("Q", {"a"});
  EXPECT_EQ(client().get("Q", {unlock}), as_text(Reason::no_msg_locked));
  EXPECT_EQ(client().get("Q", {.mode = browse_first, .lock = true}), "a");
  const auto other = client(1).start_get("Q", {.wait = 1h});
  run();
  EXPECT_EQ(other->text, "waiting");
  EXPECT_EQ(client().get("Q", {unlock}), "nothing");
  run();
  EXPECT_EQ(other->text, "a");
}

TEST_F(Browsing, LockDoesNotHideFromItsOwnHandle) {
  for (const char* body : {"a", "b", "c"}) put("Q", {body});
  EXPECT_EQ(client().get("Q", {.mode = browse_first, .lock = true}), "a");
  EXPECT_EQ(client().get("Q", {get_under_cursor}), "a");
  EXPECT_EQ(client().get("Q", {.mode = browse_next, .lock = true}), "b");
  EXPECT_EQ(client().get("Q", {.match = {.correl_id = correl(1)}}), as_text(Reason::no_msg_available));
  EXPECT_EQ(client().drain("Q"), "b c");
}

class Groups : public BrokerTest {
 protected:
  void put_piece(const std::string& body, const Grouping& grouping) {
    Draft draft = Letter{body}.draft();
    draft.grouping = share<Grouping>(grouping);
    EXPECT_EQ(client().put({"Q"}, std::move(draft)), Reason::none);
  }

  const GroupId g_{{'g'}}, h_{{'h'}};
};

TEST_F(Groups, ComeInLogicalOrderToBrowsersAndGetters) {
  put_piece("g2", {{g_, 2}});
  put_piece("g1a", {{g_, 1}, 3, true});
  put("Q", {"alone"});
  put_piece("h1", {{h_, 1}});
  put_piece("g1b", {{g_, 1, 3}, 0, true});
  EXPECT_EQ(client().drain("Q", {.mode = browse_next, .logical_order = true}), "g1a g1b g2 alone h1");
  EXPECT_EQ(client(1).drain("Q", {.match = {.group_id = h_}}), "h1");
  EXPECT_EQ(client().drain("Q", {.logical_order = true}), "g1a g1b g2 alone");
}

TEST_F(Groups, BackingOutRestoresThePlaceInTheGroup) {
  put_piece("g1", {{g_, 1}, 0, true});
  put_piece("g2", {{g_, 2}, 0, true});
  EXPECT_EQ(client().get("Q", {.logical_order = true}), "g1");
  EXPECT_EQ(client().drain("Q", {.syncpoint = in_unit, .logical_order = true}), "g2");
  client().session.back_out();
  EXPECT_EQ(client().get("Q", {.logical_order = true}), "g2");
}

TEST_F(Groups, CanBeAwaitedWhole) {
  put_piece("h1", {{h_, 1}, 0, true});
  put_piece("g1", {{g_, 1}, 0, true});
  const auto waiting = client(1).start_get("Q", {.wait = 1h, .whole_groups = true});
  run();
  EXPECT_EQ(waiting->text, "waiting");
  put_piece("g2", {{g_, 2}});
  run();
  EXPECT_EQ(waiting->text, "g1");
  EXPECT_EQ(client(1).drain("Q", {.whole_groups = true}), "g2");
}

TEST_F(Groups, SegmentsCanBeAwaitedWhole) {
  put_piece("g1a", {{g_, 1}, 3, true});
  EXPECT_EQ(client().get("Q", {.whole_messages = true}), as_text(Reason::no_msg_available));
  put_piece("g1b", {{g_, 1, 3}, 0, true});
  put_piece("g2a", {{g_, 2}, 3});
  EXPECT_EQ(client().drain("Q", {.whole_messages = true}), "g1a g1b");
  EXPECT_EQ(client().get("Q", {.logical_order = true, .whole_messages = true}), as_text(Reason::no_msg_available));
  put_piece("g2b", {{g_, 2, 3}});
  EXPECT_EQ(client().drain("Q", {.logical_order = true, .whole_messages = true}), "g2a g2b");
}

}  // namespace
}  // namespace psgate::broker
