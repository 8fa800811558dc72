// What an assessment finds, and that loading a script says the same.
#include "gateway/assessment/assessment.hpp"

#include "tests/gateway/rig.hpp"

namespace psgate::gateway::assessment_test {
namespace {

using assessment::Impact;
using testing::HasSubstr;
using testing::Not;

class Assessing : public Rig {
 protected:
  assessment::Report assess(std::string_view script) {
    assessment::Assessment trial(administration());
    trial.add_script(script, "old.mqsc");
    return std::move(trial).finish();
  }

  // All that is said of the object with that impact.
  static std::string said(const assessment::Report& report, Impact impact, std::string_view object) {
    std::string text;
    for (const assessment::Item& item : report.items) {
      if (item.impact == impact && item.object == object) text += fmt::format("{} @{}\n", item.to_string(), item.place);
    }
    return text;
  }
};

struct Case {
  const char *script, *object;
  Impact impact;
  const char* text;
};

class AssessingOne : public Assessing, public testing::WithParamInterface<Case> {};

TEST_P(AssessingOne, FindsIt) {
  const auto& [script, object, impact, text] = GetParam();
  const auto report = assess(script);
  EXPECT_THAT(said(report, impact, object), HasSubstr(text)) << script << '\n' << as_text(report, true);
  EXPECT_EQ(report.count(Impact::will_break) > 0, impact == Impact::will_break) << as_text(report, true);
}

constexpr Case cases[] = {
    {"def chl ('C') chltype(clussdr) cluster (X)", "CHANNEL(C)", Impact::will_break, "cannot be in a cluster"},
    {"DEFINE CHANNEL(C) CHLTYPE(CLNTCONN)", "CHANNEL(C)", Impact::differs, "channel table"},
    {"DEFINE CHANNEL(SYSTEM.DEF.CLUSSDR) CHLTYPE(CLUSSDR)", "CHANNEL(SYSTEM.DEF.CLUSSDR)", Impact::harmless, "ignored"},
    {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SCYEXIT('x(y)')", "CHANNEL(C)", Impact::will_break, "SCYEXIT"},
    {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) TRPTYPE(LU62)", "CHANNEL(C)", Impact::will_break, "only TCP"},
    {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12)", "CHANNEL(C)", Impact::differs, "--tls-cert"},
    {"\n* A comment\nDEFINE QLOCAL(Q) +\n STREAMQ(COPY)", "QLOCAL(Q)", Impact::will_break, "@old.mqsc:3"},
    {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) MCAUSER('app')", "CHANNEL(C)", Impact::differs, "USERSRC(CHANNEL)"},
    {"DEFINE CHANNEL(C) CHLTYPE(SVRCONN) MCAUSER('app'); SET CHLAUTH('*') TYPE(QMGRMAP) QMNAME(X) MCAUSER('x')",
     "CHANNEL(C)", Impact::differs, "USERSRC(CHANNEL)"},
    {"DEFINE CHANNEL(SYSTEM.TO.HQ) CHLTYPE(CLUSRCVR)", "CHANNEL(SYSTEM.TO.HQ)", Impact::will_break, "cluster"},
    {"DEFINE QLOCAL(Q) CUSTOM('CAPEXPRY(100)')", "QLOCAL(Q)", Impact::will_break, "their own Expiry"},
    {"DEFINE PROCESS(P) APPLICID('$HOME/go'); DEFINE QLOCAL(Q) TRIGGER PROCESS(P) INITQ(I)", "QLOCAL(Q)",
     Impact::will_break, "no shell"},
    {"DEFINE PROCESS(P) APPLTYPE(CICS); DEFINE QLOCAL(Q) TRIGGER PROCESS(P) INITQ(I)", "QLOCAL(Q)", Impact::will_break,
     "APPLTYPE(UNIX)"},
    {"SET AUTHREC PROFILE(FAR) OBJTYPE(RQMNAME) GROUP('apps') AUTHADD(PUT)", "AUTHREC(FAR)", Impact::will_break,
     "grants nothing"},
    {"DEFINE QLOCAL(Q) QSGDISP(SHARED) CFSTRUCT(APP1)", "QLOCAL(Q)", Impact::will_break, "with --qsg"},
    {"DEFINE QLOCAL(Q) CLUSTER(X)", "QLOCAL(Q)", Impact::will_break, "no other queue manager learns"},
    {"DEFINE QLOCAL(Q) CLUSTER(' ') STREAMQ(' ') CLWLRANK(0)", "QLOCAL(Q)", Impact::harmless, "STREAMQ CLWLRANK"},
    {"DEFINE QLOCAL(Q) MAXDEPTH(LOTS)", "QLOCAL(Q)", Impact::will_break, "the command fails"},
    {"DEFINE QLOCAL('Q", "a command", Impact::will_break, "the command fails"},
    {"DEFINE QALIAS(A) TARGET(GONE)", "QALIAS(A)", Impact::differs, "2082"},
    {"DEFINE QALIAS(A) TARGET(FAR); DEFINE CHANNEL(C) CHLTYPE(CLUSRCVR)", "QALIAS(A)", Impact::will_break, "2082"},
    {"DEFINE PROCESS(P) APPLICID('/opt/go'); DEFINE QLOCAL(Q) TRIGGER PROCESS(P) INITQ(I)", "QLOCAL(Q)",
     Impact::differs, "psgate trigger-monitor I"},
    {"DEFINE SERVICE(S) CONTROL(QMGR) STARTCMD('/opt/mqm/bin/runmqtrm')", "SERVICE(S)", Impact::will_break,
     "psgate trigger-monitor"},
    {"DEFINE SERVICE(S) CONTROL(MANUAL) STARTCMD('/bin/sh') STARTARG('-c runmqdlq')", "SERVICE(S)", Impact::differs,
     "psgate dead-letters"},
    {"DEFINE SERVICE(S) CONTROL(QMGR) STARTCMD('/opt/feed')", "SERVICE(S)", Impact::will_break, "(/opt/feed)"},
    {"DEFINE SERVICE(SYSTEM.BROKER) CONTROL(STARTONLY) STARTCMD('strmqbrk')", "SERVICE(SYSTEM.BROKER)",
     Impact::harmless, "built in"},
    {"DEFINE LISTENER(L) TRPTYPE(TCP) PORT(1415)", "LISTENER(L)", Impact::differs, "--listen 0.0.0.0:1415"},
    {"DEFINE LISTENER(L) PORT(1415); DEFINE LISTENER(M) PORT(1416)", "QMGR", Impact::will_break, "1415, 1416"},
    {"ALTER QMGR PSMODE(COMPAT)", "QMGR", Impact::will_break, "PSMODE(ENABLED)"},
    {"ALTER QMGR PARENT(HUB)", "QMGR", Impact::will_break, "HUB"},
    {"ALTER QMGR REPOS(X)", "QMGR", Impact::will_break, "full repository"},
    {"ALTER QMGR DEADQ(' ')", "QMGR", Impact::differs, "no dead-letter queue"},
    {"DEFINE TOPIC(T) TOPICSTR(T) CLUSTER(X)", "TOPIC(T)", Impact::will_break, "cluster X"},
    {"DEFINE QLOCAL(SYSTEM.BROKER.CONTROL.QUEUE) REPLACE", "QMGR", Impact::differs, "V6 keeps no list"},
    {"SET AUTHREC OBJTYPE(QMGR) GROUP('shop') AUTHADD(CONNECT)", "QMGR", Impact::differs, "groups shop"},
};
INSTANTIATE_TEST_SUITE_P(Of, AssessingOne, testing::ValuesIn(cases));

TEST_F(Assessing, AGatewaysOwnConfigurationBreaksNothing) {
  EXPECT_EQ(assess(mqsc("DUMP QMGR")).count(Impact::will_break), 0U);
}

TEST_F(Assessing, LoadingSaysWhatWillBreak) {
  EXPECT_THAT(mqsc("DEFINE CHANNEL(C) CHLTYPE(CLUSSDR)"), testing::StartsWith("PSG1900: WILL BREAK: ignored DEFINE"));
  EXPECT_THAT(mqsc("DEFINE QLOCAL(Q) STREAMQ(R)"), HasSubstr("created.\nPSG1900: WILL BREAK: STREAMQ"));
  EXPECT_THAT(mqsc("DEFINE QLOCAL(R) MAXFSIZE(20)"), Not(HasSubstr("WILL BREAK")));
}

TEST_F(Assessing, MessagesAreTriedAndRepeatsAreCounted) {
  const auto command = [](const Command& one) {
    const codec::Message message = CommandRig::encode(one, Dialect::rfh2);
    return codec::DumpedMessage{.form = "dmpmqmsg", .md = Md{.next = message.label}, .data = message.data};
  };
  Command filtered = CommandRig::reg("t"), remote = CommandRig::reg("t");
  filtered.filter = "EXISTS (SELECT 1 FROM Body.Item[])";
  remote.q_mgr_name = "FAR";
  assessment::Assessment trial(administration());
  std::size_t number = 0;
  for (const Command& one : {CommandRig::reg("t"), filtered, remote, filtered, filtered})
    trial.add_message(command(one), "control.txt", ++number);
  trial.add_message({.md = Md{.next = {"MQSTR", {273, 833}}}, .data = "abc"}, "thai.txt", 1);
  const auto report = std::move(trial).finish();
  EXPECT_EQ(report.items.size(), 3U) << as_text(report, true);
  EXPECT_THAT(said(report, Impact::will_break, "message 2 and 2 more"), HasSubstr("filter is refused"));
  EXPECT_THAT(said(report, Impact::will_break, "message 3"), HasSubstr("2087"));
  EXPECT_THAT(said(report, Impact::will_break, "message 1"), HasSubstr("CCSID 833"));
}

TEST_F(Assessing, ALiveQueueManagerAddsItsLocalApplicationsAndGaps) {
  assessment::Assessment trial(administration());
  trial.add_live_state({"topics could not all be read"}, {"/opt/feed"});
  const auto report = std::move(trial).finish();
  EXPECT_THAT(said(report, Impact::will_break, "application /opt/feed"), HasSubstr("bindings mode"));
  EXPECT_THAT(said(report, Impact::will_break, "QMGR"), HasSubstr("topics could not"));
}

TEST_F(Assessing, NamesStayTextInEveryView) {
  const auto report = assess("DEFINE SERVICE('<b>') CONTROL(QMGR) STARTCMD('<script>\x1b[2J\"')");
  EXPECT_THAT(as_html(report), testing::AllOf(HasSubstr("SERVICE(&lt;b&gt;)"), Not(HasSubstr("<script"))));
  EXPECT_THAT(as_text(report, true) + as_json(report) + as_html(report), Not(HasSubstr("\x1b")));
}

TEST(AssessedFiles, AreKnownByTheirContent) {
  EXPECT_TRUE(assessment::is_script("Production, March\r\n\r\n* comment\r\ndef ql('a') +\r\n"));
  EXPECT_FALSE(assessment::is_script("* DMPMQMSG Version:9.3\nA VER 2\nA RPT 0\nX 444546\n"));
  EXPECT_EQ(assessment::q_mgr_named_in("* Script generated\r\n* Queue manager name: Old.1 \r\n"), "Old.1");
  EXPECT_EQ(assessment::q_mgr_named_in("*\u00A0Queue\u00A0manager name:\u00A0Old.1\u00A0\n"), "Old.1");
  EXPECT_EQ(assessment::q_mgr_named_in("* QMNAME (OLD) +\nALTER QMGR"), "OLD");
  EXPECT_EQ(assessment::q_mgr_named_in("DEFINE CHANNEL(C) CHLTYPE(CLNTCONN) QMNAME(OTHER)"), "");
}

}  // namespace
}  // namespace psgate::gateway::assessment_test
