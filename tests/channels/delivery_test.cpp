// What becomes of a message on its way.
#include "codec/chain.hpp"
#include "codec/pcf.hpp"
#include "codec/rfh.hpp"
#include "tests/channels/world.hpp"

namespace psgate::gateway {
namespace {

using Delivery = World;

TEST_F(Delivery, AMessageKeepsItsDescriptorAndLosesItsTimeOnTheWay) {
  pair();
  codec::Md md{.msg_type = codec::msg_types::request,
               .expiry = 100,
               .next = {"OWN", {546, 943}},
               .priority = 7,
               .persistence = 1,
               .msg_id = {1, 2},
               .correl_id = {3},
               .reply_to_q = "REPLY",
               .reply_to_q_mgr = "A",
               .identity = {"alice", {9}, "data"},
               .put = {6, "shop", "20260101", "10000000"},
               .grouping = {{4}, 2, 0, codec::msg_flags::in_group}};
  send({"\x82\xA0"}, md);
  advance(3s);
  a->mqsc("START CHANNEL(C)");
  const auto arrived = b->drain("IN");
  ASSERT_EQ(arrived.size(), 1U);
  md.expiry = 70;
  EXPECT_TRUE(arrived[0].md == md);
  EXPECT_EQ(arrived[0].data, "\x82\xA0");
  EXPECT_EQ(a->depth("B"), 0U);
}

TEST_F(Delivery, MessagesOfAnySizeAreSplitAndJoinedWithLittleMemory) {
  run_pair();
  a->body_memory = b->body_memory = 65536;
  b->crash_and_restart(), a->crash_and_restart();
  Texts sent;
  for (const std::size_t size : {0U, 1U, 32289U, 32290U, 32291U, 65008U, 2'500'001U, 5U}) {
    std::ranges::generate(sent.emplace_back(size, ' '),
                          [next = size]() mutable { return static_cast<char>(++next % 251); });
  }
  send(sent, {.next = {"BYTES"}});
  EXPECT_TRUE(b->bodies() == sent);
}

TEST_F(Delivery, TheEndsSettleOnTheLowerSizesAndTheLongerHeartbeat) {
  run_pair("BATCHSZ(9) MAXMSGL(1000) HBINT(5)", "BATCHSZ(4) MAXMSGL(2000) HBINT(7)");
  send(Texts(10, "x"));
  for (Site* end : {a, b}) {
    EXPECT_THAT(
        end->status(),
        Shows("STATUS(RUNNING) BATCHSZ(4) MAXMSGL(1000) HBINT(7) MSGS(10) BATCHES(3) LSTSEQNO(10) INDOUBT(NO)"));
  }
  EXPECT_EQ(value_shown(a->status(), "LSTLUWID"), value_shown(b->mqsc("DISPLAY CHSTATUS(C) SAVED ALL"), "CURLUWID"));
  send({std::string(573, 'x'), std::string(572, 'y')});
  EXPECT_THAT(a->dead_letter_reasons(), ElementsAre(Reason::msg_too_big_for_channel));
  EXPECT_EQ(b->bodies().back(), std::string(572, 'y'));
}

TEST_F(Delivery, ABatchEndsAtItsLimitOrWaitsForItsInterval) {
  run_pair("BATCHINT(2000) BATCHLIM(2)");
  send({"early"});
  advance(1500ms);
  send({"late"});
  EXPECT_THAT(a->status(), Shows("CURMSGS(2) INDOUBT(NO) MSGS(0)"));
  advance(500ms);
  EXPECT_THAT(b->bodies(), ElementsAre("early", "late"));
  send({std::string(700, 'x'), std::string(700, 'y'), "z"});
  EXPECT_THAT(a->status(), Shows("BATCHES(2) MSGS(4) CURMSGS(1)"));
}

TEST_F(Delivery, NumbersWrap) {
  run_pair("SEQWRAP(100)", "SEQWRAP(100)");
  send(Texts(103, "x"));
  EXPECT_THAT(b->status(), Shows("MSGS(103) LSTSEQNO(3)"));
}

TEST_F(Delivery, TheSenderConvertsToAnEbcdicQueueManager) {
  pair("CONVERT(YES)");
  b->define("ALTER QMGR CCSID(500)");
  a->mqsc("START CHANNEL(C)");
  send({"Hi", std::string(200'000, 'H'), "i"});
  send({"raw"}, {.next = {"OWN"}});
  const auto arrived = b->drain("IN");
  ASSERT_EQ(arrived.size(), 3U);
  EXPECT_EQ(arrived[0].md.next.coding.ccsid, 500);
  EXPECT_EQ(arrived[0].data, "\xC8\x89");
  EXPECT_TRUE(arrived[1].data == std::string(200'000, '\xC8'));
  EXPECT_THAT(a->dead_letter_reasons(), ElementsAre(Reason::format_error));
}

TEST_F(Delivery, PropctlNoneTakesThePropertiesOff) {
  run_pair("PROPCTL(NONE)");
  const codec::Spliced message = codec::prepend_folders(std::array{codec::FolderText{"<usr><a>1</a></usr>"}}, {},
                                                        codec::Spliced::of({{"MQSTR"}, "text"}))
                                     .value();
  send({message.joined()}, {.next = message.label});
  const Letter arrived = b->drain("IN").at(0);
  EXPECT_EQ(arrived.md.next.format, "MQSTR");
  EXPECT_EQ(arrived.data, "text");
}

TEST_F(Delivery, AFullQueueIsWaitedForAndThenItsMessagesAreDeadLettered) {
  run_pair("HBINT(1)", "HBINT(1) MRRTY(3) MRTMR(1500)");
  b->define("ALTER QLOCAL(IN) PUT(DISABLED)");
  send({"1", "2"});
  advance(3s);
  EXPECT_THAT(b->status(), Shows("STATUS(PAUSED)"));
  b->define("ALTER QLOCAL(IN) PUT(ENABLED) MAXDEPTH(2)");
  advance(1500ms);
  send({"3", "4"});
  advance(4500ms);
  EXPECT_THAT(b->bodies(), ElementsAre("1", "2"));
  EXPECT_THAT(b->dead_letter_reasons(), ElementsAre(Reason::q_full, Reason::q_full));
  EXPECT_EQ(calls, 1U);
}

TEST_F(Delivery, WithNoDeadLettersTheBatchStaysWithItsSender) {
  run_pair("SHORTTMR(1)", "USEDLQ(NO)");
  a->put({"IN", "B"}, "first");
  a->put({"LATER", "B"}, "second");
  send({"third"});
  EXPECT_THAT(a->status(), Shows("STATUS(RETRYING) INDOUBT(NO)"));
  EXPECT_EQ(b->depth("IN"), 0U);
  EXPECT_EQ(a->depth("B"), 3U);
  b->define("DEFINE QLOCAL(LATER)");
  advance(1s);
  EXPECT_THAT(b->bodies(), ElementsAre("first", "third"));
  a->put({"NEVER", "B"}, "fast", {.persistence = 0});
  send({"fourth"});
  EXPECT_THAT(b->bodies(), ElementsAre("fourth"));
}

TEST_F(Delivery, AMessageHopsOnAndItsReportsComeBack) {
  run_pair();
  a->define("DEFINE QREMOTE(Z) RQMNAME(Z) XMITQ(B); DEFINE CHANNEL(BACK) CHLTYPE(RCVR)");
  Site& z = site("Z", "DEFINE QLOCAL(IN); DEFINE CHANNEL(ON) CHLTYPE(RCVR)");
  b->define(
      "DEFINE QLOCAL(Z) USAGE(XMITQ); DEFINE CHANNEL(ON) CHLTYPE(SDR) XMITQ(Z) CONNAME(Z); START CHANNEL(ON)\n"
      "DEFINE QLOCAL(A) USAGE(XMITQ); DEFINE CHANNEL(BACK) CHLTYPE(SDR) XMITQ(A) CONNAME(A); START CHANNEL(BACK)");
  using namespace codec::report_options;
  a->put({"IN", "Z"}, "far");
  a->put({"IN", "B"}, "near", {.report = coa, .reply_to_q = "IN", .reply_to_q_mgr = "A"});
  a->put({"NONE", "B"}, "lost", {.report = exception | discard_msg, .reply_to_q = "IN", .reply_to_q_mgr = "A"});
  settle();
  EXPECT_THAT(z.bodies(), ElementsAre("far"));
  const auto reports = a->drain("IN");
  ASSERT_EQ(reports.size(), 2U);
  EXPECT_EQ(reports[0].md.feedback, 259);
  EXPECT_EQ(reports[1].md.feedback, 2085);
  EXPECT_THAT(b->dead_letter_reasons(), IsEmpty());
}

TEST_F(Delivery, AV6ApplicationElsewhereRegistersPublishesAndIsAnswered) {
  run_pair();
  a->define("ALTER QMGR PSMODE(COMPAT); DEFINE QLOCAL(REPLY); DEFINE CHANNEL(BACK) CHLTYPE(RCVR)");
  b->define(
      "DEFINE CHANNEL(BACK) CHLTYPE(SDR) XMITQ(A) CONNAME(A); DEFINE QLOCAL(A) USAGE(XMITQ) TRIGGER "
      "INITQ(SYSTEM.CHANNEL.INITQ)");
  const auto command = [&](std::string_view queue, const std::string& pairs, const std::string& body) {
    codec::Rfh rfh{.name_value_string = pairs};
    rfh.next = {"MQSTR"};
    a->put({std::string(queue), "B"}, codec::write_header(rfh, {}).value() + body,
           {.msg_type = codec::msg_types::request, .next = {"MQHRF"}, .reply_to_q = "REPLY", .reply_to_q_mgr = "A"});
    settle();
    EXPECT_THAT(a->drain("REPLY").at(0).data, HasSubstr("MQPSCompCode 0"));
  };
  command(broker::names::control_queue, "MQPSCommand RegSub MQPSTopic Prices/* MQPSQName IN", "");
  command(broker::names::default_stream, "MQPSCommand Publish MQPSTopic Prices/Apple", "120");
  EXPECT_THAT(a->bodies(), ElementsAre("120"));
}

TEST_F(Delivery, AnAliasOfATopicPublishes) {
  run_pair();
  b->define(
      "DEFINE TOPIC(T) TOPICSTR('t'); DEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(T); DEFINE SUB(S) TOPICSTR('t') "
      "DEST(IN)");
  a->put({"NEWS", "B"}, "news");
  EXPECT_THAT(b->bodies(), ElementsAre("news"));
}

TEST_F(Delivery, TheChannelsUserOrTheMessagesNeedsAuthority) {
  pair("SHORTTMR(1)");
  b->define(
      "DEFINE USER('root') GROUPS('mqm'); SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('a') AUTHADD(CONNECT)\n"
      "SET AUTHREC PROFILE(IN) OBJTYPE(QUEUE) PRINCIPAL('a') AUTHADD(PUT,SETALL); DEFINE QLOCAL(OTHER)\n"
      "SET AUTHREC PROFILE(OTHER) OBJTYPE(QUEUE) PRINCIPAL('bob') AUTHADD(PUT,SETALL)");
  a->mqsc("START CHANNEL(C)");
  EXPECT_THAT(a->status(), HasSubstr("does not let this queue manager in"));
  b->define("SET CHLAUTH(C) TYPE(QMGRMAP) QMNAME(A) MCAUSER('a')");
  advance(1s);
  EXPECT_THAT(b->status(), Shows("STATUS(RUNNING) MCAUSER(a)"));
  const auto as_bob = [&] {
    a->put({"OTHER", "B"}, "other", {.identity = {"bob"}});
    send({"in"}, {.identity = {"bob"}});
    advance(1s);
  };
  as_bob();
  EXPECT_THAT(b->bodies(), ElementsAre("in"));
  EXPECT_THAT(b->dead_letter_reasons(), ElementsAre(Reason::not_authorized));

  b->define("ALTER CHANNEL(C) PUTAUT(CTX); STOP CHANNEL(C) STATUS(INACTIVE)");
  as_bob();
  EXPECT_EQ(b->dead_letter_reasons().size(), 2U);
  b->define("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('a') AUTHADD(ALTUSR)");
  as_bob();
  EXPECT_THAT(b->bodies("OTHER"), ElementsAre("other"));
  EXPECT_THAT(b->dead_letter_reasons(), ElementsAre(Reason::not_authorized));

  b->define(
      "SET CHLAUTH(C) TYPE(QMGRMAP) QMNAME(A) USERSRC(NOACCESS) ACTION(REPLACE); STOP CHANNEL(C) STATUS(INACTIVE)");
  advance(1s);
  EXPECT_THAT(a->status(), Shows("STATUS(RETRYING)"));
}

TEST_F(Delivery, ARecordingHasTheHeadersAndNoneOfTheData) {
  run_pair("RECORD(YES)");
  send({std::string(100'000, 'Z')});
  const std::string recorded = a->mqsc("DISPLAY CHRECORD(C)");
  EXPECT_THAT(recorded, HasSubstr("sent MESSAGE, 32766 bytes\nO 000000 54 53 48 20 00 00 01 dc"));
  EXPECT_THAT(recorded, HasSubstr("received STATUS"));
  EXPECT_THAT(recorded, Not(HasSubstr("5a 5a")));
  EXPECT_THAT(b->mqsc("DISPLAY CHRECORD(C)"), HasSubstr("RECORD(YES)"));
}

}  // namespace
}  // namespace psgate::gateway
