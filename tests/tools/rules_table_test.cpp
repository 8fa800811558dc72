#include "gateway/tools/rules_table.hpp"

#include <gmock/gmock.h>

namespace psgate::gateway::tools {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::StartsWith;

std::vector<std::string> faults_in(std::string_view table) {
  std::vector<std::string> lines;
  const auto rules = read_rules_table(table);
  if (rules) return lines;
  for (const auto& [line, column, detail] : rules.error())
    lines.push_back(fmt::format("{}:{} {}", line, column, detail));
  return lines;
}

DeadLetter letter() {
  return {{.msg_type = 1,
           .feedback = 259,
           .next = {"MQDEAD"},
           .persistence = 1,
           .reply_to_q = "REPLY",
           .reply_to_q_mgr = "AAAA.1",
           .identity = {.user_identifier = "alice", .appl_identity_data = " it's é"},
           .put = {2, "ABC D"}},
          {.cause = codec::Reason::q_full, .dest_q_name = "PAY.IN", .dest_q_mgr_name = "QM1", .next = {"MQSTR"}}};
}

bool matches(const std::string& pattern) {
  return read_rules_table(pattern + " ACTION(IGNORE)").value().in_order.at(0).matches(letter());
}

TEST(RulesTable, EachKeywordLooksAtItsOwnField) {
  for (const char* pattern :
       {"", "APPLIDAT(' it''s ?')", "APPLNAME('ABC D  ')", "APPLTYPE(MQAT_MVS)", "appltype(2)", "destq(pay.in)",
        "DESTQM(QM?)", "FEEDBACK(mqfb_coa)", "FORMAT(MQSTR)", "MSGTYPE(MQMT_REQUEST)", "MSGTYPE('*')",
        "PERSIST(MQPER_PERSISTENT)", "REASON (2053),REPLYQ ( REPLY )", "REPLYQM(AAAA.*)", "USERID('alice')",
        "DESTQ(*A*.*N*)", "APPLNAME('AB+\n* a comment\n\n    C D')", "APPLNAME('ABC-\r\n D')", "DEST+\n Q(*)"}) {
    EXPECT_TRUE(matches(pattern)) << pattern;
  }
  for (const char* pattern :
       {"APPLIDAT('it''s ?')", "APPLNAME('ABC+\n D')", "APPLTYPE(MQAT_UNIX)", "DESTQ('pay.in')", "DESTQM(QM1?)",
        "FEEDBACK(0)", "FORMAT(MQDEAD)", "FORMAT(' ')", "MSGTYPE(8)", "PERSIST(0)", "REASON(MQRC_PUT_INHIBITED)",
        "REPLYQ(*X*)", "REPLYQM(AAAA)", "USERID(alice)", "DESTQ(PAY.IN) REASON(1)"}) {
    EXPECT_FALSE(matches(pattern)) << pattern;
  }
}

TEST(RulesTable, ControlDataAndActions) {
  const Rules rules = read_rules_table(
                          "* first\r\n\r\ninputqm(' ') INPUTQ('dead') RETRYINT(45) WAIT(7)\r\n"
                          "action(fwd) fwdq(&destq) +\r\n  fwdqm(bbbb.2) header(no) putaut(ctx) retry(5)\r\n"
                          "ACTION(FWD) FWDQ(DEADQ) FWDQM(&REPLYQM)\r\nACTION(RETRY)\r\n\x1A")
                          .value();
  EXPECT_EQ(std::tie(rules.input_queue, rules.input_q_mgr, rules.retry_interval, rules.wait),
            std::tuple("dead", "", 45s, 7s));
  std::vector<std::string> actions;
  for (const Rule& rule : rules.in_order) {
    const auto [queue, q_mgr] = rule.destination_of(letter());
    actions.push_back(fmt::format("{} {}@{} {} {} {}", rule.line, queue, q_mgr, rule.keeps_header, rule.puts_as_sender,
                                  rule.attempts));
  }
  EXPECT_THAT(actions,
              ElementsAre("4 PAY.IN@BBBB.2 false true 5", "6 DEADQ@AAAA.1 true false 1", "7 PAY.IN@QM1 false false 1"));
  EXPECT_EQ(read_rules_table("WAIT(NO)\nACTION(IGNORE)")->wait, 0s);
  EXPECT_EQ(read_rules_table("WAIT(YES)\nACTION(IGNORE)")->wait, std::nullopt);
}

TEST(RulesTable, AFaultHasItsPlaceAndItsCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"* only\nWAIT(NO)", "1:1 the table has no rule"},
      {"DESTQ(A)", "1:1 the rule has no ACTION"},
      {"DESTQ(A) +\n    ACTON(RETRY)", "2:5 there is no keyword 'ACTON'"},
      {"ACTION(RETRY) +\n", "1:15 the table is cut short"},
      {"ACTION(RETRY) ACTION(IGNORE)", "1:15 ACTION is given twice"},
      {"ACTION(R*)", "1:8 ACTION takes IGNORE or"},
      {"ACTION(FWD)", "1:1 ACTION(FWD) needs"},
      {"ACTION(FWD) FWDQ(A*)", "1:18 FWDQ takes &DESTQ, &REPLYQ or a name"},
      {"ACTION(FWD) FWDQ(&DESTQM)", "1:18 FWDQ takes"},
      {"ACTION(DISCARD) FWDQ(A)", "1:17 FWDQ is only for ACTION(FWD)"},
      {"ACTION(RETRY) HEADER(NO)", "1:15 HEADER is only for"},
      {"ACTION(RETRY) RETRY(0)", "1:21 RETRY takes a number from 1"},
      {"MSGTYPE(2*)", "1:9 MSGTYPE takes a number"},
      {"REASON(MQAT_UNIX)", "1:8 REASON takes a number"},
      {"REASON(1000000000)", "1:8 REASON takes a number"},
      {"FORMAT('')", "1:8 FORMAT has no value"},
      {"FORMAT", "1:1 'FORMAT' needs a value"},
      {"FORMAT(A B)", "1:10 a ) is expected"},
      {"FORMAT('A)", "1:8 the quote is not closed"},
      {"FORMAT(\"A\")", "1:8 only the plain apostrophe"},
      {"FORMAT(*ABCDEFGHI)", "1:8 FORMAT has at most 8"},
      {"ACTION(IGNORE)\nWAIT(NO)", "2:1 WAIT belongs in the control data"},
      {"WAIT(NO) ACTION(IGNORE)", "1:10 the control data takes"}};
  for (const auto& [table, fault] : cases) EXPECT_THAT(faults_in(table), ElementsAre(StartsWith(fault))) << table;
  EXPECT_EQ(faults_in("A(1)\nACTION(IGNORE)\nB(2)").size(), 2);
}

}  // namespace
}  // namespace psgate::gateway::tools
