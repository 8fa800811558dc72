// MQSC through the command server.
#include <fstream>

#include "ccsid/file_text.hpp"
#include "gateway/admin/script.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::admin_test {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Admin : public CommandRig {
 protected:
  std::size_t count(std::string_view command, std::string_view of = "AMQ") {
    const std::string text = mqsc(command);
    std::size_t found = 0;
    for (auto at = text.find(of); at != text.npos; at = text.find(of, at + 1)) ++found;
    return found;
  }
  client::Queue open(const std::string& queue, std::int32_t options) {
    return app().open_queue({.object_name = queue}, options).value();
  }
  void expect_dump_to_load_the_same() {
    const std::string dump = mqsc("DUMP QMGR");
    store = {};
    crash_and_restart();
    for (const admin::Statement& statement : admin::split(dump))
      EXPECT_THAT(mqsc(statement.text), Not(HasSubstr("\n   MQRC"))) << statement.text;
    EXPECT_EQ(mqsc("DUMP QMGR"), dump);
  }
};

TEST_F(Admin, LaysOutItsRepliesAsRunmqscDoes) {
  EXPECT_EQ(mqsc("def ql(Q) descr('A description that is too long to share a line') noshare"),
            "AMQ8006: WebSphere MQ queue created.\n");
  EXPECT_EQ(mqsc("dis q(Q) maxdepth descr share boqname"),
            "AMQ8409: Display Queue details.\n"
            "   QUEUE(Q)                                TYPE(QLOCAL)\n"
            "   DESCR(A description that is too long to share a line)\n"
            "   MAXDEPTH(5000)                          NOSHARE\n"
            "   BOQNAME( )\n");
  EXPECT_THAT(mqsc("DEFINE QLOCAL(Q)"), StartsWith("AMQ8150"));
  EXPECT_THAT(mqsc("DISPLAY QLOCAL(NONE)"), StartsWith("AMQ8147"));
  EXPECT_THAT(mqsc("DISPLAY QLOCAL(Q) COLOUR"), StartsWith("AMQ8405"));
}

TEST_F(Admin, EachTypeIsDefinedAlteredCopiedShownAndDeletedForGood) {
  const std::pair<std::string, std::string> types[] = {
      {"QLOCAL", "BOQNAME"},   {"QMODEL", "BOQNAME"},  {"QALIAS", "TARGET"},
      {"QREMOTE", "RNAME"},    {"TOPIC", "MDURMDL"},   {"NAMELIST", "NAMES"},
      {"PROCESS", "APPLICID"}, {"CHANNEL", "MCAUSER"}, {"SUB", "USERDATA"}};
  for (const auto& [type, keyword] : types) {
    const auto own = [&type = type](char name) {
      return type == "TOPIC"                ? fmt::format("TOPICSTR({})", name)
             : type == "SUB" && name == 'A' ? "TOPICSTR(t) DEST(SUB)"
                                            : "";
    };
    EXPECT_THAT(mqsc(fmt::format("DEFINE {}(X.A) {}", type, own('A'))), HasSubstr("created"));
    EXPECT_THAT(mqsc(fmt::format("ALTER {}(X.A) {}(NEW)", type, keyword)), HasSubstr("changed"));
    EXPECT_THAT(mqsc(fmt::format("DEFINE {}(X.B) LIKE(X.A) {}", type, own('B'))), HasSubstr("created"));
    EXPECT_EQ(count(fmt::format("DISPLAY {}(X*) {}", type, keyword), keyword + "(NEW)"), 2U) << type;
    EXPECT_THAT(mqsc(fmt::format("DELETE {}(X.A)", type)), HasSubstr("deleted"));
    crash_and_restart();
    EXPECT_THAT(mqsc(fmt::format("DISPLAY {}(X.A)", type)), HasSubstr("not found"));
    EXPECT_THAT(mqsc(fmt::format("DELETE {}(X.B)", type)), HasSubstr("deleted"));
  }
}

TEST_F(Admin, WhereSelects) {
  define(
      "DEFINE QLOCAL(W.1) MAXDEPTH(1) DESCR('one') TRIGGER\nDEFINE QLOCAL(W.2) MAXDEPTH(2) DESCR('only')\nDEFINE "
      "QALIAS(W.3)");
  const std::pair<const char*, std::size_t> cases[] = {{"", 3},
                                                       {"TYPE(QALIAS)", 1},
                                                       {"TYPE(ALL)", 3},
                                                       {"WHERE(MAXDEPTH GT 1)", 1},
                                                       {"WHERE(MAXDEPTH LE 2)", 2},
                                                       {"WHERE(MAXDEPTH NE 2)", 1},
                                                       {"WHERE(DESCR LK 'on*')", 2},
                                                       {"WHERE(DESCR NL 'one*')", 2},
                                                       {"WHERE(DESCR EQ ' ')", 1},
                                                       {"WHERE(TRIGGER EQ NOTRIGGER)", 1},
                                                       {"WHERE(MAXDEPTH LT 1)", 0}};
  for (const auto& [clause, rows] : cases)
    EXPECT_EQ(count(fmt::format("DISPLAY QUEUE(W*) {}", clause), "AMQ8409"), rows) << clause;
  EXPECT_EQ(count("DISPLAY NAMELIST(*) WHERE(NAMES CT SYSTEM.BROKER.ADMIN.STREAM)", "AMQ8550"), 1U);
  EXPECT_EQ(count("DISPLAY NAMELIST(*) WHERE(NAMES EXG SYSTEM.*)", "AMQ8550"), 1U);
  EXPECT_THAT(mqsc("DISPLAY QUEUE(*) WHERE(PUT LK E*)"), HasSubstr("PUT is compared by one of EQ NE"));
}

TEST_F(Admin, AQueueIsClearedOrDeletedOnlyWhenThatLosesNothingUnasked) {
  EXPECT_EQ(put("OTHER", "a", {.persistence = mqper_persistent}), Reason::none);
  const client::Queue handle = open("OTHER", wire::open_options::inquire);
  EXPECT_THAT(mqsc("CLEAR QLOCAL(OTHER)") + mqsc("DELETE QLOCAL(OTHER) PURGE"), Not(testing::ContainsRegex("AMQ80")));
  EXPECT_TRUE(app().close(handle));
  EXPECT_THAT(mqsc("DELETE QLOCAL(OTHER)"), StartsWith("AMQ8143"));
  EXPECT_THAT(mqsc("CLEAR QLOCAL(OTHER)"), StartsWith("AMQ8022"));
  EXPECT_EQ(put("OTHER", "b", {.persistence = mqper_persistent}), Reason::none);
  crash_and_restart();
  EXPECT_EQ(bodies("OTHER"), Texts{"b"});
  EXPECT_THAT(mqsc("DELETE TOPIC(SYSTEM.BASE.TOPIC)"), HasSubstr("can be altered, but not deleted"));
}

TEST_F(Admin, ShowsWhoHasWhatOpenAndStopsThem) {
  client::Connection& other = connect({.user = "bob", .appl_name = "stuck"});
  EXPECT_EQ(put("OTHER", "a"), Reason::none);
  advance(3s);
  EXPECT_EQ(put("OTHER", "b", {.priority = 9}), Reason::none);
  EXPECT_TRUE(other.get(other.open_queue({.object_name = "OTHER"}, wire::open_options::input_exclusive).value(),
                        {.options = wire::get_options::syncpoint}));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(OTHER)"), Shows("CURDEPTH(1) IPPROCS(1) OPPROCS(0) MSGAGE(3) UNCOM(YES)"));
  EXPECT_THAT(mqsc("DISPLAY QSTATUS(OTHER) TYPE(HANDLE)"), Shows("APPLTAG(stuck) INPUT(EXCL) OUTPUT(NO) USERID(bob)"));
  EXPECT_THAT(mqsc("DISPLAY CHSTATUS(*) WHERE(MCAUSER EQ 'bob') MSGS"),
              Shows("CONNAME(127.0.0.1) STATUS(RUNNING) MSGS(3)"));
  const std::string id = value_shown(mqsc("DISPLAY CONN(*) WHERE(UOWSTATE EQ ACTIVE)"), "CONN");
  EXPECT_THAT(mqsc("DISPLAY CONN(" + id + ") TYPE(HANDLE)"), Shows("OBJNAME(OTHER) OBJTYPE(QUEUE)"));
  EXPECT_THAT(mqsc("STOP CONN(" + id + ")"), StartsWith("AMQ8457"));
  EXPECT_EQ(reason_of(other.commit()), Reason::connection_broken);
  EXPECT_EQ(bodies("OTHER"), (Texts{"b", "a"}));
  EXPECT_THAT(mqsc("STOP CONN(" + id + ")"), StartsWith("AMQ8461"));
}

TEST_F(Admin, ALongListingWaitsForItsReader) {
  define("ALTER QMODEL(SYSTEM.MQSC.REPLY.QUEUE) MAXDEPTH(5)");
  for (int number = 0; number < 40; ++number) define(fmt::format("DEFINE PROCESS(P{})", number));
  EXPECT_EQ(count("DISPLAY PROCESS(P*)"), 40U);
}

TEST_F(Admin, WhatMeansNothingHereIsReportedAndSecurityIsNotPassedOver) {
  const auto report = [&](const char* command, bool ignore_security = false) {
    return admin::run_script(administration(), command, ignore_security);
  };
  for (const char* idle :
       {"DEFINE QLOCAL(A) CLWLRANK(1)", "DEFINE QLOCAL(B) CLUSTER(C)", "DEF LSTR(L) TRPTYPE(TCP) PORT(1414)",
        "DEFINE CHANNEL(C) CHLTYPE(CLUSSDR) SCYEXIT('x')", "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)"}) {
    const auto [faults, breaks, notes] = report(idle);
    EXPECT_TRUE(faults.empty() && breaks.size() + notes.size() == 1) << idle;
  }
  for (const char* guard :
       {"ALTER CHANNEL(SYSTEM.DEF.SVRCONN) SCYEXIT('x')", "ALTER QMGR CONNAUTH(LDAP)", "ALTER QMGR SSLFIPS(YES)",
        "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*.example.com') USERSRC(NOACCESS)", "SET POLICY(Q) SIGNALG(SHA256)",
        "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED)"}) {
    EXPECT_THAT(report(guard).faults.at(0).text, HasSubstr("--ignore-security")) << guard;
    EXPECT_THAT(report(guard, true).notes.at(0).text, HasSubstr("NOT enforced")) << guard;
  }
}

TEST_F(Admin, ADumpLoadsIntoAnEmptyGatewayAndDumpsTheSame) {
  define(R"(
    ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(7)
    DEFINE QLOCAL(FAR) USAGE(XMITQ) DESCR('It''s 日本語; (yes) + ')
    DEFINE QREMOTE(R) RNAME(THERE) RQMNAME(FAR)
    DEFINE NAMELIST(N) NAMES(A, 'b')
    DEFINE CHANNEL(C) CHLTYPE(SVRCONN) MCAUSER('old') ADDRLIST('10.*', 'fd00::/8') SSLCIPH(ANY) SSLPEER('CN=a,O="b, c"')
    DEFINE TOPIC(T) TOPICSTR('a/b')
    DEFINE SUB('two words') TOPICOBJ(T) TOPICSTR('c/#') DEST(R) DESTCORL(01FF) EXPIRY(9000) SELECTOR('x = ''y''')
    DEFINE SUB(M) TOPICOBJ(T) DESTCLAS(MANAGED)
    ALTER TOPIC(T) SUB(DISABLED) DURSUB(NO)
    ALTER QMGR PSMODE(DISABLED) DEFXMITQ(FAR)
    SET AUTHREC PROFILE('A.**') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT,CRT)
    SET AUTHREC PROFILE(A.SECRET) OBJTYPE(QUEUE) GROUP('apps') AUTHADD(NONE)
    SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT))");
  EXPECT_THAT(mqsc("DEFINE USER('zed') GROUPS('mqm') SSLPEER('CN=zed')"), HasSubstr("created"));
  EXPECT_THAT(mqsc("DEFINE USER('app') GROUPS('apps', 'more')"), HasSubstr("created"));
  EXPECT_THAT(mqsc("DUMP QMGR"), HasSubstr("TOPICOBJ('T') +\n   TOPICSTR('c/#')"));
  expect_dump_to_load_the_same();
}

TEST_F(Admin, ScriptsOfRealQueueManagersLoad) {
  const std::filesystem::path folder = "../shared/samples/mqsc";
  if (!exists(folder)) GTEST_SKIP() << folder << " is absent";
  std::size_t loaded = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".md") continue;
    store = {};
    crash_and_restart();
    std::ifstream stream(file.path());
    const std::string script{std::istreambuf_iterator(stream), {}};
    for (const auto& [place, text] : admin::run_script(administration(), ccsid::decode_file(script), true).faults) {
      ADD_FAILURE() << file.path() << ":" << place.line << ": " << text;
    }
    ++loaded;
  }
  EXPECT_GT(loaded, 0U);
}

TEST_F(Admin, ExplainNamesEachReasonForAMiss) {
  define(R"(
    DEFINE QLOCAL(NEWS)
    ALTER NAMELIST(SYSTEM.QPUBSUB.QUEUE.NAMELIST) NAMES(SYSTEM.BROKER.DEFAULT.STREAM, NEWS)
    DEFINE TOPIC(A) TOPICSTR('a') DEFPRTY(4) WILDCARD(BLOCK)
    ALTER QLOCAL(OTHER) PUT(DISABLED)
    DEFINE SUB(HIT) TOPICSTR('a/+') DEST(SUB) PSPROP(COMPAT)
    DEFINE SUB(SHUT) TOPICSTR('a/b') DEST(OTHER) PSPROP(RFH2)
    DEFINE SUB(SLASH) TOPICSTR('/a/b') DEST(SUB)
    DEFINE SUB(CASE) TOPICSTR('A/#') DEST(SUB)
    DEFINE SUB(SCHEME) TOPICSTR('a/*') DEST(SUB)
    DEFINE SUB(LOW) TOPICSTR('a/b') DEST(SUB) SUBLEVEL(0)
    DEFINE SUB(PICKY) TOPICSTR('a/b') DEST(SUB) SELECTOR('size > 3')
    DEFINE SUB(BLOCKED) TOPICSTR('#') DEST(SUB)
    DEFINE SUB(UNRELATED) TOPICSTR('x/y') DEST(SUB))");
  Command elsewhere = reg("a/b");
  elsewhere.stream = "NEWS";
  EXPECT_EQ(put(control_queue, encode(elsewhere, Dialect::rfh1)), Reason::none);
  const std::string text = mqsc("EXPLAIN TOPICSTR('a/b') DIALECT(PCF)");
  for (const char* line :
       {"DEFPRTY\\(4\\) +from A\n", "DURSUB\\(YES\\) +from SYSTEM.BASE.TOPIC", "that match: 2\n",
        "HIT.[^\n]*\n +gets PCF\n", "SHUT.[^\n]*\n +gets an RFH2[^\n]*BUT queue OTHER has PUT",
        "SLASH.[^\n]*\n +a leading slash", "CASE.[^\n]*\n +letter case", "SCHEME.[^\n]*\n +wildcard scheme",
        "LOW.[^\n]*\n +level", "PICKY.[^\n]*\n +selector", "BLOCKED.[^\n]*\n[^\n]*WILDCARD.BLOCK",
        "NEWS/a/b.[^\n]*\n +stream: its topics lie under NEWS"}) {
    EXPECT_THAT(text, testing::ContainsRegex(line));
  }
  EXPECT_THAT(text, Not(HasSubstr("UNRELATED")));
  EXPECT_THAT(mqsc("EXPLAIN TOPICSTR('a/b') PROPS('size=4')"), HasSubstr("that match: 3"));
  EXPECT_THAT(mqsc("EXPLAIN TOPICSTR('a/b') PUBUSER('eve')"),
              testing::ContainsRegex("match: 0(.|\n)*HIT.[^\n]*\n +authority: user 'eve' lacks .pub"));
}

TEST_F(Admin, ExplainKnowsTheBrokersOwnTopics) {
  EXPECT_EQ(put(control_queue, encode(reg("MQ/S/*"), Dialect::rfh1)), Reason::none);
  const auto explain = [&](std::string_view topic, std::string_view dialect) {
    return mqsc(fmt::format("EXPLAIN TOPICSTR('{}') DIALECT({})", topic, dialect));
  };
  EXPECT_THAT(explain("MQ/prices", "RFH1"), HasSubstr("reason 3072"));
  EXPECT_THAT(explain("MQ/prices", "RFH2"), Not(HasSubstr("reason 3072")));
  EXPECT_THAT(explain("MQ/S/a", "RFH2"), HasSubstr("reason 3072"));
  const std::string plain_put = explain("MQ/S/a", "MQI");
  EXPECT_THAT(plain_put, Not(HasSubstr("reason 3072")));
  EXPECT_THAT(plain_put, HasSubstr("only what the broker itself publishes"));
}

}  // namespace
}  // namespace psgate::gateway::admin_test
