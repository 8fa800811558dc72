// Delivery delay, with a clock that the test moves.
#include "codec/chain.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"
#include "tests/support/delayed_put.hpp"
#include "tests/support/xa_resource.hpp"

namespace psgate::gateway::delay_test {
namespace {

namespace reports = codec::report_options;
using tests::Xa;

const std::string waiting_room{broker::names::delay_queue};
const Md durable{.persistence = mqper_persistent};
const wire::Od news{.version = 4, .object_type = wire::object_types::topic, .object_string = {"News"}};

class Delay : public Rig {
 protected:
  Delay() { define("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(REPLY)\nDEFINE QLOCAL(FULL) MAXDEPTH(0) MAXMSGL(10)"); }

  Reason send(const wire::Od& to, std::string_view text, broker::Duration delay, const Md& md = durable,
              std::int32_t options = 0) {
    const client::Queue open = app().open_queue(to, wire::open_options::output).value();
    const Reason reason = reason_of(tests::put_delayed(app(), open, md, text, delay, options));
    EXPECT_TRUE(app().close(open));
    return reason;
  }
  void send_to_q(std::string_view text, broker::Duration delay, const Md& md = durable, std::int32_t options = 0) {
    EXPECT_EQ(send({.object_name = "Q"}, text, delay, md, options), Reason::none);
  }
  std::size_t waiting() { return broker().catalog().queue(waiting_room)->depth(); }
};

TEST_F(Delay, EachComesWhenItIsDueWithItsOwnIds) {
  send_to_q("third", 5s);
  send_to_q("first", 1500ms, {.priority = 0, .msg_id = id('M'), .correl_id = id('C')});
  send_to_q("fourth", 5s);
  send_to_q("second", 1600ms);
  advance(1499ms);
  EXPECT_EQ(bodies("Q"), Texts{});
  advance(1ms);
  const Message first = only("Q");
  EXPECT_EQ(std::tuple(first.data, first.md.msg_id, first.md.correl_id), std::tuple("first", id('M'), id('C')));
  advance(3500ms);
  EXPECT_EQ(bodies("Q"), (Texts{"second", "third", "fourth"}));
  EXPECT_EQ(waiting(), 0U);
}

TEST_F(Delay, OutlastsARestartIfPersistent) {
  send_to_q("kept", 10s, {.persistence = mqper_persistent, .correl_id = id('C')});
  send_to_q("overdue", 2s);
  send_to_q("lost", 10s, {.persistence = mqper_not_persistent});
  clock.advance(5s);
  crash_and_restart();
  EXPECT_EQ(bodies("Q"), Texts{"overdue"});
  advance(5s);
  crash_and_restart();
  EXPECT_EQ(only("Q").md.correl_id, id('C'));
  crash_and_restart();
  EXPECT_EQ(bodies("Q"), Texts{});
  EXPECT_EQ(waiting(), 0U);
}

TEST_F(Delay, FollowsTheWallClockWhenThatIsSet) {
  send_to_q("in a minute", 1min);
  send_to_q("tomorrow", 24h);
  clock.set_wall_by(-1h);
  advance(2min);
  EXPECT_EQ(bodies("Q"), Texts{});
  clock.set_wall_by(25h);
  advance(1s);
  EXPECT_EQ(bodies("Q"), (Texts{"in a minute", "tomorrow"}));
}

TEST_F(Delay, WaitsForTheCommitToo) {
  send_to_q("undone", 1s, durable, wire::put_options::syncpoint);
  ASSERT_TRUE(app().back_out());
  send_to_q("done", 1s, durable, wire::put_options::syncpoint);
  advance(2s);
  EXPECT_EQ(bodies("Q"), Texts{});
  ASSERT_TRUE(app().commit());
  settle();
  EXPECT_EQ(bodies("Q"), Texts{"done"});
}

TEST_F(Delay, APreparedBranchKeepsItOverARestart) {
  const tests::Xid xid{7, "global", "a"};
  tests::XaResource before(app());
  ASSERT_EQ(before.open(), Xa::ok);
  ASSERT_EQ(before.start(xid), Xa::ok);
  send_to_q("prepared", 10s, durable, wire::put_options::syncpoint);
  ASSERT_EQ(before.end(xid), Xa::ok);
  ASSERT_EQ(before.prepare(xid), Xa::ok);
  crash_and_restart();
  tests::XaResource after(connect({.user = "alice"}));
  ASSERT_EQ(after.open(), Xa::ok);
  ASSERT_EQ(after.commit(xid), Xa::ok);
  EXPECT_EQ(bodies("Q"), Texts{});
  advance(10s);
  EXPECT_EQ(bodies("Q"), Texts{"prepared"});
}

TEST_F(Delay, SubscribersAreMatchedWhenItEnds) {
  ASSERT_EQ(send(news, "late", 1s), Reason::none);
  define("DEFINE SUB(S) TOPICSTR('News') DEST(Q) PSPROP(NONE)");
  EXPECT_EQ(bodies("Q"), Texts{});
  advance(1s);
  EXPECT_EQ(bodies("Q"), Texts{"late"});
}

TEST_F(Delay, FindsItsWayToAnotherQueueManager) {
  define(
      "DEFINE QLOCAL(OUT) USAGE(XMITQ)\nDEFINE QREMOTE(FAR) RNAME(THERE) RQMNAME(QM2) XMITQ(OUT)\n"
      "DEFINE QREMOTE(ALIAS) RQMNAME(QM2) XMITQ(OUT)");
  for (const wire::Od& to :
       {wire::Od{.object_name = "FAR"}, wire::Od{.object_name = "THERE", .object_q_mgr_name = "ALIAS"}}) {
    ASSERT_EQ(send(to, "far", 1s), Reason::none);
    advance(1s);
    const Message sent = only("OUT");
    const auto header = std::get<codec::Xqh>(codec::read_chain(sent.payload()).links.at(0).header);
    EXPECT_EQ(header.remote_q_name + "@" + header.remote_q_mgr_name, "THERE@QM2");
  }
}

TEST_F(Delay, WhatCanBeKnownIsRefusedAtTheSend) {
  EXPECT_EQ(send({.object_name = "FULL"}, "longer than ten", 1s), Reason::msg_too_big_for_q);
  EXPECT_EQ(send({.object_name = "Q"}, "text", -1s), Reason::options_error);
  EXPECT_EQ(send({.object_name = "Q"}, "text", broker::Duration::max()), Reason::options_error);
  EXPECT_EQ(put(waiting_room, "with no delay"), Reason::put_inhibited);
  EXPECT_EQ(send({.object_name = waiting_room}, "text", 1s), Reason::put_inhibited);
  define("DEFINE QLOCAL(QM2) USAGE(XMITQ) MAXMSGL(430)");
  EXPECT_EQ(send({.object_name = "THERE", .object_q_mgr_name = "QM2"}, "text", 1s), Reason::msg_too_big_for_q);
  define("ALTER QLOCAL(SYSTEM.DDELAY.LOCAL.QUEUE) MAXDEPTH(0)");
  EXPECT_EQ(send({.object_name = "Q"}, "text", 1s), Reason::q_full);
  EXPECT_EQ(waiting(), 0U);
}

TEST_F(Delay, OneThatCannotBeDeliveredGoesAsItsReportOptionsSay) {
  ASSERT_EQ(send({.object_name = "FULL"}, "kept", 1s), Reason::none);
  const Md discarded{.report = reports::discard_msg | reports::exception, .reply_to_q = "REPLY"};
  ASSERT_EQ(send({.object_name = "FULL"}, "dropped", 1s, discarded), Reason::none);
  advance(1s);
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason::q_full});
  EXPECT_EQ(only("REPLY").md.feedback, static_cast<int>(Reason::q_full));
}

TEST_F(Delay, WithNoDeadLetterQueueItIsTriedAgainAndHoldsUpNoOther) {
  define("ALTER QMGR DEADQ('')");
  ASSERT_EQ(send({.object_name = "FULL"}, "stuck", 1s), Reason::none);
  send_to_q("behind it", 2s);
  advance(2s);
  EXPECT_EQ(bodies("Q"), Texts{"behind it"});
  crash_and_restart();
  define("ALTER QLOCAL(FULL) MAXDEPTH(1)");
  advance(10s);
  EXPECT_EQ(bodies("FULL"), Texts{"stuck"});
}

TEST_F(Delay, APublicationWaitsUntilEverySubscriberCanHaveIt) {
  define("DEFINE SUB(A) TOPICSTR('News') DEST(Q) PSPROP(NONE)\nDEFINE SUB(B) TOPICSTR('News') DEST(FULL) PSPROP(NONE)");
  ASSERT_EQ(send(news, "late", 1s), Reason::none);
  advance(1s);
  EXPECT_EQ(std::pair(waiting(), dead_letter_reasons().size()), std::pair(1UL, 0UL));
  define("ALTER QLOCAL(FULL) MAXDEPTH(1)");
  advance(10s);
  EXPECT_EQ(bodies("Q"), Texts{"late"});
  EXPECT_EQ(bodies("FULL"), Texts{"late"});
}

TEST_F(Delay, APublicationThatCanNeverBeDeliveredIsDeadLettered) {
  define("DEFINE SUB(A) TOPICSTR('News') DEST(Q) SELECTOR('Body.price > 5')");
  ASSERT_EQ(send(news, "<!DOCTYPE a><a/>", 1s), Reason::none);
  advance(1s);
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason::content_error});
  EXPECT_EQ(waiting(), 0U);
}

TEST_F(Delay, ExpiryRunsFromTheSendAndArrivalFromTheDelivery) {
  const Md reported{.report = reports::coa | reports::expiration | reports::pass_correl_id,
                    .expiry = 30,
                    .correl_id = id('C'),
                    .reply_to_q = "REPLY"};
  send_to_q("in time", 1s, reported);
  send_to_q("too late", 4s, reported);
  EXPECT_EQ(bodies("REPLY"), Texts{});
  advance(1s);
  EXPECT_EQ(only("Q").md.expiry, 20);
  EXPECT_EQ(only("REPLY").md.feedback, static_cast<int>(broker::Report::arrival));
  advance(3s);
  const Message report = only("REPLY");
  EXPECT_EQ(std::pair(report.md.feedback, report.md.correl_id),
            std::pair(static_cast<int>(broker::Report::expiry), id('C')));
  EXPECT_EQ(bodies("Q"), Texts{});
}

TEST_F(Delay, AnOperatorCanSeePauseAndCancelIt) {
  send_to_q("cancelled", 90min + 7ms);
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(SYSTEM.DDELAY.LOCAL.QUEUE) CURDEPTH"), Shows("CURDEPTH(1)"));
  const Message held = only(waiting_room);
  EXPECT_EQ(codec::view_of(held.md.correl_id), "2026-04-01T01:30:00.007Z");
  EXPECT_THAT(held.data, testing::HasSubstr("<psgate_delay><Due>2026-04-01T01:30:00.007Z</Due><Queue>Q</Queue>"));
  send_to_q("paused", 1s);
  define("ALTER QLOCAL(SYSTEM.DDELAY.LOCAL.QUEUE) GET(DISABLED)");
  advance(2s);
  EXPECT_EQ(bodies("Q"), Texts{});
  define("ALTER QLOCAL(SYSTEM.DDELAY.LOCAL.QUEUE) GET(ENABLED)");
  EXPECT_EQ(bodies("Q"), Texts{"paused"});
  send_to_q("cleared", 1s);
  define("CLEAR QLOCAL(SYSTEM.DDELAY.LOCAL.QUEUE)");
  send_to_q("afterwards", 1s);
  advance(1s);
  EXPECT_EQ(bodies("Q"), Texts{"afterwards"});
}

TEST_F(Delay, ItsBodyCanLeaveMemory) {
  body_memory = 4096;
  crash_and_restart();
  Texts sent;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    send_to_q(sent.emplace_back(1000, letter), 1s, {.persistence = letter % 2});
  }
  EXPECT_LE(broker().body_memory(), body_memory);
  advance(1s);
  EXPECT_EQ(bodies("Q"), sent);
}

}  // namespace
}  // namespace psgate::gateway::delay_test
