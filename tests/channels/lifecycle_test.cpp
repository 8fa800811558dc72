// When channels start, stop and try again.
#include "codec/pcf.hpp"
#include "tests/channels/world.hpp"

namespace psgate::gateway {
namespace {

using Lifecycle = World;

constexpr const char* no_status = "AMQ8420";

TEST_F(Lifecycle, EachTypeHasItsOwnAttributesAndMqsDefaults) {
  pair();
  EXPECT_THAT(a->mqsc("DISPLAY CHANNEL(C)"),
              Shows("BATCHSZ(50) DISCINT(6000) MAXMSGL(4194304) SHORTRTY(10) LONGTMR(1200) SEQWRAP(999999999)"));
  EXPECT_THAT(b->mqsc("DISPLAY CHANNEL(C)"),
              AllOf(Shows("MRRTY(10) PUTAUT(DEF)"), Not(HasSubstr("XMITQ")), Not(HasSubstr("SHARECNV"))));
  EXPECT_THAT(b->mqsc("ALTER CHANNEL(C) XMITQ(B)"), HasSubstr("a channel of CHLTYPE(RCVR) has no XMITQ"));
  EXPECT_THAT(b->mqsc("DEFINE CHANNEL(D) CHLTYPE(SDR) XMITQ(Q)"), HasSubstr("(4061)"));
  EXPECT_THAT(b->mqsc("DEFINE CHANNEL(D) CHLTYPE(SVR)"), HasSubstr("(4045)"));
  EXPECT_THAT(b->mqsc("DEFINE CHANNEL(D) CHLTYPE(SVRCONN) LIKE(C)"), HasSubstr("another type"));
  EXPECT_THAT(b->mqsc("DEFINE CHANNEL(D) CHLTYPE(RCVR) MSGEXIT('e(e)')"),
              AllOf(HasSubstr("WILL BREAK"), HasSubstr("only against psgate and tshark")));
  a->define(
      "ALTER CHANNEL(SYSTEM.DEF.SERVER) CHLTYPE(SVR) BATCHSZ(3); DEFINE CHANNEL(S) CHLTYPE(SVR) XMITQ(NONE) "
      "CONNAME(B)");
  a->crash_and_restart();
  EXPECT_THAT(a->mqsc("DISPLAY CHANNEL(S)"), Shows("CHLTYPE(SVR) BATCHSZ(3)"));
  EXPECT_THAT(a->mqsc("START CHANNEL(S)"), HasSubstr("(4037)"));
}

TEST_F(Lifecycle, ATriggerStartsItAndTheDisconnectIntervalEndsIt) {
  pair("DISCINT(5) HBINT(1)", "HBINT(1)");
  a->define("ALTER QLOCAL(B) TRIGGER INITQ(SYSTEM.CHANNEL.INITQ) TRIGDATA(C)");
  for (const char* body : {"first", "second"}) {
    send({body});
    EXPECT_THAT(b->bodies(), ElementsAre(body));
    advance(4500ms);
    EXPECT_THAT(b->status(), Shows("STATUS(RUNNING) RQMNAME(A)"));
    advance(500ms);
    EXPECT_THAT(a->status(), HasSubstr(no_status));
    EXPECT_THAT(b->status(), HasSubstr(no_status));
  }
  a->mqsc("STOP CHANNEL(C)");
  send({"held"});
  a->crash_and_restart();
  EXPECT_THAT(a->status(), Shows("STATUS(STOPPED)"));
  EXPECT_EQ(calls, 2U);
  a->define("ALTER QLOCAL(B) GET(DISABLED) NOTRIGGER");
  EXPECT_THAT(a->mqsc("START CHANNEL(C)"), HasSubstr("GET(ENABLED) and TRIGGER"));
  EXPECT_THAT(b->bodies(), ElementsAre("held"));
}

TEST_F(Lifecycle, ItRetriesSoonThenSeldomAndThenStops) {
  pair("SHORTRTY(2) SHORTTMR(1) LONGRTY(1) LONGTMR(10)");
  a->define("ALTER QMGR CHLEV(EXCEPTION); ALTER CHANNEL(C) CONNAME(NOWHERE); START CHANNEL(C)");
  advance(11s);
  EXPECT_EQ(calls, 3U);
  EXPECT_THAT(a->status(), AllOf(Shows("STATUS(RETRYING) SHORTRTS(0) LONGRTS(0)"), HasSubstr("nobody is there")));
  EXPECT_THAT(a->mqsc("DELETE CHANNEL(C)"), HasSubstr("(4031)"));
  advance(60s);
  EXPECT_EQ(calls, 4U);
  EXPECT_THAT(a->status(), Shows("STATUS(STOPPED)"));
  EXPECT_EQ(a->depth(std::string(broker::names::channel_events)), 4U);
}

TEST_F(Lifecycle, OneThatWasRunningStartsWithTheGateway) {
  run_pair();
  EXPECT_THAT(a->mqsc("START CHANNEL(C)"), HasSubstr("(4031)"));
  a->gateway().message_channels().quiesce();
  settle();
  EXPECT_THAT(b->status(), HasSubstr(no_status));
  a->crash_and_restart();
  send({"again"});
  EXPECT_THAT(b->bodies(), ElementsAre("again"));
}

TEST_F(Lifecycle, AStopFinishesTheBatchAndAStoppedReceiverKeepsItsSenderRetrying) {
  run_pair("BATCHINT(9000) SHORTTMR(1)");
  send({"open"});
  a->mqsc("STOP CHANNEL(C)");
  EXPECT_THAT(a->status(), Shows("STATUS(STOPPED) INDOUBT(NO)"));
  EXPECT_THAT(b->bodies(), ElementsAre("open"));

  a->mqsc("START CHANNEL(C)");
  send({"open too"});
  b->mqsc("STOP CHANNEL(C)");
  EXPECT_THAT(b->status(), Shows("STATUS(STOPPING) STOPREQ(YES)"));
  advance(11s);
  EXPECT_THAT(b->bodies(), ElementsAre("open too"));
  EXPECT_THAT(b->status(), Shows("STATUS(STOPPED)"));
  EXPECT_THAT(a->status(), Shows("STATUS(RETRYING) INDOUBT(NO)"));
  b->mqsc("START CHANNEL(C)");
  advance(1s);
  EXPECT_THAT(a->status(), Shows("STATUS(RUNNING)"));
}

TEST_F(Lifecycle, HeartbeatsKeepItUpAndSilenceEndsIt) {
  run_pair("HBINT(2)", "HBINT(2)");
  advance(20s);
  EXPECT_THAT(a->status(), Shows("STATUS(RUNNING)"));
  for (Wire::End& end : wires.back().ends) end.is_held = true;
  advance(6s);
  EXPECT_THAT(a->status(), AllOf(Shows("STATUS(RETRYING)"), HasSubstr("silent for 4 s")));
  EXPECT_THAT(b->status(), Shows("STATUS(INACTIVE)"));
}

TEST_F(Lifecycle, APingSaysWhatIsWrong) {
  pair();
  EXPECT_THAT(a->mqsc("PING CHANNEL(C) DATALEN(32768)"), HasSubstr("AMQ8020"));
  EXPECT_THAT(b->mqsc("PING CHANNEL(C)"), HasSubstr("(4030)"));
  b->define("ALTER CHANNEL(C) SEQWRAP(500)");
  EXPECT_THAT(a->mqsc("PING CHANNEL(C)"), HasSubstr("the same SEQWRAP"));
  b->define("DELETE CHANNEL(C)");
  EXPECT_THAT(a->mqsc("PING CHANNEL(C)"), HasSubstr("(4033)"));
  b->define("DEFINE CHANNEL(C) CHLTYPE(SVRCONN)");
  EXPECT_THAT(a->mqsc("PING CHANNEL(C)"), HasSubstr("(4041)"));
  EXPECT_THAT(a->status(), HasSubstr(no_status));
}

TEST_F(Lifecycle, ARequesterIsServedOnItsOwnConnectionOrCalledBack) {
  for (const auto& [definition, connections] : {std::pair("SVR", 1U), std::pair("SDR) CONNAME(B", 2U)}) {
    wires.clear(), sites.clear(), calls = 0;
    a = &site("A", fmt::format("DEFINE QLOCAL(B) USAGE(XMITQ); DEFINE CHANNEL(C) CHLTYPE({}) XMITQ(B)", definition));
    b = &site("B", "DEFINE QLOCAL(IN); DEFINE CHANNEL(C) CHLTYPE(RQSTR) CONNAME(A) BATCHSZ(5)");
    send({"waiting"});
    b->mqsc("START CHANNEL(C)");
    send({"more"});
    EXPECT_THAT(b->bodies(), ElementsAre("waiting", "more"));
    EXPECT_THAT(a->status(), Shows("STATUS(RUNNING) RQMNAME(B) BATCHSZ(5)"));
    EXPECT_EQ(calls, connections);
  }
}

TEST_F(Lifecycle, ARequesterNeedsAuthorityToTakeAServersMessages) {
  a = &site("A",
            "DEFINE QLOCAL(B) USAGE(XMITQ); DEFINE CHANNEL(C) CHLTYPE(SVR) XMITQ(B) MCAUSER('b')\n"
            "DEFINE USER('root') GROUPS('mqm'); SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('b') AUTHADD(CONNECT)");
  b = &site("B", "DEFINE QLOCAL(IN); DEFINE CHANNEL(C) CHLTYPE(RQSTR) CONNAME(A); START CHANNEL(C)");
  send({"secret"});
  EXPECT_THAT(b->bodies(), IsEmpty());
  EXPECT_THAT(b->status(), AllOf(Shows("STATUS(INACTIVE)"), HasSubstr("does not let this queue manager in")));
  a->define("SET AUTHREC PROFILE(B) OBJTYPE(QUEUE) PRINCIPAL('b') AUTHADD(GET)");
  b->mqsc("START CHANNEL(C)");
  EXPECT_THAT(b->bodies(), ElementsAre("secret"));
  a->define("SET AUTHREC PROFILE(B) OBJTYPE(QUEUE) PRINCIPAL('b') AUTHRMV(GET)");
  send({"later"});
  EXPECT_THAT(b->bodies(), IsEmpty());
}

TEST_F(Lifecycle, AConnectionNameThatCannotBeCalledIsFoundAtOnce) {
  a = &site("A", "DEFINE QLOCAL(B) USAGE(XMITQ)");
  EXPECT_THAT(a->mqsc("DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(B) CONNAME('b(1414')"), HasSubstr("WILL BREAK: CONNAME"));
  EXPECT_THAT(a->mqsc("DEFINE LINK(L) XMITQ(B) CONNAME('b(1414')"), HasSubstr("MQRCCF_ATTR_VALUE_ERROR"));
}

TEST_F(Lifecycle, AReceiverCountsForEachOfItsSenders) {
  run_pair("", "STATCHL(HIGH) MONCHL(LOW)");
  Site& z =
      site("Z", "DEFINE QLOCAL(B) USAGE(XMITQ); DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(B) CONNAME(B); START CHANNEL(C)");
  z.put({"IN", "B"}, "z");
  send({"a", "a"});
  EXPECT_THAT(b->mqsc("DISPLAY CHSTATUS(C) RQMNAME(A) ALL"), Shows("LSTSEQNO(2) XBATCHSZ(2,2)"));
  b->mqsc("STOP CHANNEL(C) QMNAME(Z)");
  EXPECT_THAT(b->status(), AllOf(HasSubstr("RQMNAME(A)"), Not(HasSubstr("RQMNAME(Z)"))));
  EXPECT_THAT(b->mqsc("DISPLAY CHSTATUS(C) SAVED WHERE(RQMNAME EQ Z) CURSEQNO"), Shows("CURSEQNO(1) STATUS(INACTIVE)"));

  b->mqsc("RESET QMGR TYPE(STATISTICS)");
  const Letter statistics = b->drain(std::string(broker::names::statistics_queue)).at(0);
  codec::Pcf pcf;
  ASSERT_TRUE(codec::read_pcf_into(pcf, statistics.data, statistics.md.next.coding));
  EXPECT_EQ(pcf.header.command, 166);
  EXPECT_THAT(statistics.data, AllOf(HasSubstr("A   "), HasSubstr("Z   ")));
}

}  // namespace
}  // namespace psgate::gateway
