#include "gateway/admin/script.hpp"

#include "ccsid/file_text.hpp"
#include "gateway/runtime/endpoint.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::mqsc_test {
namespace {

class Mqsc : public Rig {
 protected:
  const broker::QueueDefinition& queue(std::string_view name) { return broker().catalog().queue(name)->definition(); }
};

TEST_F(Mqsc, ReadsScriptsAsPeopleWriteThem) {
  define(ccsid::decode_file(
      "\xEF\xBB\xBF* A comment\r\n\r\n"
      "  def ql(orders.in) +\r\n"
      "* and one inside a command, ended as on an old Mac\r"
      "      descr('It''s +\r\n   one-\r\n line') , noshare MaxDepth ( 7 ); DEFINE QM('Mixed') DEFTYPE(PERMDYN);\r\n"
      "DEFINE QLOCAL(COPY) LIKE(ORDERS.IN) DESCR(' ')\x1A"));
  EXPECT_EQ(queue("ORDERS.IN").description, "It's one line");
  EXPECT_EQ(std::tuple(queue("COPY").shareable, queue("COPY").max_depth, queue("COPY").description),
            std::tuple(false, 7, ""));
  EXPECT_EQ(queue("Mixed").lifetime, broker::Lifetime::permanent_dynamic);
  EXPECT_EQ(ccsid::decode_file(codec::hex("FFFE 4100 E565")), "A日");
}

TEST_F(Mqsc, DefineKeepsWhatExistsUnlessItSaysReplace) {
  define("DEFINE QLOCAL(Q) MAXDEPTH(1) DEFPRTY(3)");
  EXPECT_EQ(put("Q", "kept", {.persistence = mqper_persistent}), Reason::none);
  define("DEFINE QLOCAL(Q) MAXDEPTH(2)");
  EXPECT_EQ(queue("Q").max_depth, 1);
  define("DEFINE QLOCAL(Q) MAXDEPTH(2) REPLACE");
  crash_and_restart();
  EXPECT_EQ(std::pair(queue("Q").max_depth, queue("Q").default_priority), std::pair(2, 0));
  EXPECT_EQ(bodies("Q"), Texts{"kept"});
}

TEST_F(Mqsc, ADefinedQueueSurvivesARestartThoughNamedLikeAManagedOne) {
  const std::string name = "SYSTEM.MANAGED.NDURABLE.MINE";
  define("DEFINE QLOCAL(" + name + ")");
  EXPECT_EQ(put(name, "kept", {.persistence = mqper_persistent}), Reason::none);
  crash_and_restart();
  EXPECT_EQ(bodies(name), Texts{"kept"});
}

TEST_F(Mqsc, AFaultHasItsPlaceAndCauseAndHidesNoOtherCommand) {
  define("DEFINE QLOCAL(Q)\nDEFINE TOPIC(T) TOPICSTR('t')");
  const std::pair<const char*, const char*> cases[] = {
      {"My queues", "1:1 expected one of DEFINE, ALTER"},
      {"DEFINE QUEUE(X)", "1:8 expected one of QLOCAL"},
      {"DEFINE QLOCAL(X) +\n  MAXDEPTH(many)", "2:3 MAXDEPTH takes a number"},
      {"DEFINE QLOCAL(X) DEFPRTY(10)", "1:18 MQRCCF_ATTR_VALUE_ERROR (4005): DEFPRTY must be from 0 to 9"},
      {"DEFINE QLOCAL(X) DEFPSIST(MAYBE)", "1:18 DEFPSIST takes NO or YES"},
      {"DEFINE QLOCAL(X) RNAME(Y)", "1:18 RNAME is not a keyword"},
      {"DEFINE QLOCAL(X) CURDEPTH(5)", "1:18 MQRCCF_ATTR_VALUE_FIXED (3213): CURDEPTH cannot be changed"},
      {"DEFINE QLOCAL(X) DESCR('open", "1:24 the quote is not closed"},
      {"DEFINE QLOCAL(X) DESCR('\xE9')", "1:18 the value is not UTF-8"},
      {"DEFINE QLOCAL(X) A\x1B\xE9(1)", R"(1:18 A\x1B\xE9 is not a keyword)"},
      {"DEFINE\u00A0QLOCAL(X)", "1:1 a no-break space"},
      {"DEFINE QLOCAL(X) DESCR(‘a’)", "1:24 only the plain apostrophe"},
      {"DEFINE QLOCAL(X", "1:14 the parenthesis is not closed"},
      {"DEFINE QLOCAL('a b')", "1:8 MQRCCF_OBJECT_NAME_ERROR"},
      {"DEFINE QLOCAL(X) DEFTYPE(TEMPDYN)", "1:8 MQRCCF_ATTR_VALUE_ERROR (4005): a dynamic queue is made by"},
      {"DEFINE QLOCAL(X) DEFTYPE(PERMDYN)", "1:8 MQRCCF_ATTR_VALUE_ERROR (4005): a dynamic queue is made by"},
      {"DEFINE QMODEL(Q)", "1:8 MQRCCF_OBJECT_WRONG_TYPE (4002): Q is a QLOCAL, not a QMODEL"},
      {"ALTER QLOCAL(X)", "1:7 MQRC_UNKNOWN_OBJECT_NAME"},
      {"ALTER TOPIC(T) TOPICSTR('u')", "1:7 MQRCCF_ATTR_VALUE_FIXED"},
      {"DEFINE SUB(S) TOPICSTR('t') DEST(X)", "1:8 MQRC_UNKNOWN_OBJECT_NAME"},
      {"DEFINE SUB(S) TOPICSTR('t') DEST(Q) PUBCCSID(4)",
       "1:37 MQRCCF_ATTR_VALUE_ERROR (4005): CCSID 4 is not supported"},
  };
  for (const auto& [script, expected] : cases) {
    const auto faults =
        admin::run_script(administration(), script + std::string("\nALTER QLOCAL(Q) DESCR('ran')")).faults;
    ASSERT_EQ(faults.size(), 1U) << script;
    EXPECT_THAT(fmt::format("{}:{} {}", faults[0].place.line, faults[0].place.column, faults[0].text),
                testing::StartsWith(expected));
    EXPECT_EQ(queue("Q").description, "ran");
    define("ALTER QLOCAL(Q) DESCR('')");
  }
  EXPECT_EQ(broker().catalog().queue("X"), nullptr);
}

TEST_F(Mqsc, ACommandThatIsCutShortIsNotRun) {
  for (const char* rest : {"+", "-", "+\r\n\r\n* the end\n", "+\n MAXDEPTH(1) +\n\x1A", "DESCR('a +"}) {
    const std::string command = std::string("DEFINE QLOCAL(X) ") + rest;
    EXPECT_THAT(admin::run_script(administration(), command).faults.at(0).text, testing::HasSubstr("cut short"));
    EXPECT_THAT(mqsc(command), testing::HasSubstr("cut short"));
  }
  for (const char* rest : {"DESCR('a", "MAXDEPTH(5", "MAXDEPTH", "CLWLRANK", "CLUSTER", "DEFBIND"})
    EXPECT_THAT(mqsc(std::string("DEFINE QLOCAL(X) ") + rest), testing::StartsWith("AMQ8405")) << rest;
  EXPECT_EQ(broker().catalog().queue("X"), nullptr);
  define("DEFINE QLOCAL(X) +\n;");
  EXPECT_NE(broker().catalog().queue("X"), nullptr);
}

TEST_F(Mqsc, ReadsRecordsFromZOs) {
  std::string script;
  int number = 0;
  for (const char* line :
       {"* PAYROLL", "DEFINE REPLACE QLOCAL(PAY) +", "", "   DESCR('£1-", " each') +", "MAXDEPTH( 40000 )"})
    script += fmt::format("{:72}{:08}\r\n", line, number += 10'000);
  define(script + fmt::format("{:>72}PAY00070\n", "DEFINE DEFPRTY(4) PROCESS(P) QLOCAL(LAST)"));
  EXPECT_EQ(std::tuple(queue("PAY").description, queue("PAY").max_depth), std::tuple("£1 each", 40'000));
  EXPECT_EQ(std::tuple(queue("LAST").default_priority, queue("LAST").process), std::tuple(4, "P"));
  for (const char* shifted : {"DEFINE QLOCAL(X) + 00020000", "00010000DEFINE QLOCAL(X)"})
    EXPECT_THAT(mqsc(shifted), testing::HasSubstr("z/OS sequence number"));
}

TEST_F(Mqsc, TheBaseTopicKeepsWhatAnOldDumpDoesNotName) {
  define("ALTER TOPIC(SYSTEM.BASE.TOPIC) USEDLQ(YES) DESCR('was')");
  define("DEFINE TOPIC('SYSTEM.BASE.TOPIC') TOPICSTR('') DEFPRTY(3) REPLACE");
  EXPECT_THAT(mqsc("DISPLAY TOPIC(SYSTEM.BASE.TOPIC)"), Shows("DEFPRTY(3) USEDLQ(YES) PMSGDLV(ALLDUR) DESCR( )"));
  EXPECT_THAT(mqsc("ALTER TOPIC(SYSTEM.BASE.TOPIC) PUB(ASPARENT)"),
              testing::HasSubstr("no parent to inherit PUB from"));
}

TEST_F(Mqsc, SaysWhatAnIgnoredAttributeWouldHaveDone) {
  const std::string said = mqsc("DEFINE QLOCAL(Q) CAPEXPRY(600) STREAMQ(COPY) MAXFSIZE(DEFAULT) QDPHIEV(DISABLED)");
  EXPECT_THAT(said, testing::HasSubstr("CAPEXPRY has NO effect here: messages live as long as"));
  EXPECT_THAT(said, testing::HasSubstr("STREAMQ has NO effect here"));
  EXPECT_THAT(said, testing::HasSubstr("ignored what means nothing here: MAXFSIZE."));
}

TEST(Endpoints, AreReadInEachUsualSpelling) {
  EXPECT_EQ(Endpoint::parse("mq.example").value(), (Endpoint{"mq.example", 1414}));
  EXPECT_FALSE(Endpoint::parse("8414"));
  EXPECT_EQ(Endpoint::parse("localhost:1").value(), (Endpoint{"localhost", 1}));
  EXPECT_EQ(Endpoint::parse("localhost(2)").value(), (Endpoint{"localhost", 2}));
  EXPECT_EQ(Endpoint::parse("[::1]:3").value().to_string(), "[::1]:3");
  for (const char* bad : {"", ":1", "a:65536", "a:", "a(x)"}) EXPECT_FALSE(Endpoint::parse(bad)) << bad;
}

}  // namespace
}  // namespace psgate::gateway::mqsc_test
