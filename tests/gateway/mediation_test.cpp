// Mediations, with a clock that the test moves and a service that it plays itself.
#include "codec/chain.hpp"
#include "codec/pcf.hpp"
#include "gateway/admin/commands.hpp"
#include "gateway/mediation/exchange.hpp"
#include "gateway/mediation/mediations.hpp"
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::mediation_test {
namespace {

using codec::java;
using mediation::Letter;
using testing::HasSubstr;
using testing::Not;
namespace reports = codec::report_options;

const Md durable{.persistence = mqper_persistent};
const Letter keep{{{"MQ-Action", "keep"}}};

codec::Message with_usr(const std::string& elements, std::string_view body = "body") {
  return built::rfh2(java, {"<usr>" + elements + "</usr>"}, built::text(java, body));
}

class Mediating : public Rig {
 protected:
  struct Call {
    mediation::Question question;
    std::function<void(Result<Letter>)> reply;
  };

  Mediating() {
    define("DEFINE QLOCAL(IN)\nDEFINE QLOCAL(OUT)\nDEFINE QLOCAL(SIDE)\nDEFINE QLOCAL(BAD)");
    serve();
  }

  void serve() {
    const auto offload = [this](broker::Task work, broker::Task done) {
      ++offloaded;
      broker().scheduler().soon([work = std::move(work), done = std::move(done)] { work(), done(); });
    };
    const mediation::Services services{
        [this] { return is_connected; },
        [this](mediation::Question question, auto reply) { calls.push_back({std::move(question), std::move(reply)}); }};
    administration().mediations = &mediations.emplace(broker(), offload, services);
    settle();
  }
  void restart() {
    mediations.reset();
    crash_and_restart();
    serve();
  }
  void mediate(const std::string& more) {
    define("DEFINE MEDIATION(M) SOURCE(IN) TARGET(OUT) REPLACE " + more);
    settle();
  }
  // What these steps make of a message.
  codec::Message through(const std::string& steps, const codec::Message& message) {
    mediate("STEPS(" + steps + ")");
    EXPECT_EQ(put("IN", message), Reason::none);
    const Message got = only("OUT", wire::get_options::properties_force_rfh2);
    return {got.md.next, got.data};
  }
  void publish(const std::string& topic, const codec::Message& message) {
    client::Connection& publisher = connect({.user = "alice", .level = client::Level::v7});
    ASSERT_TRUE(
        publisher.put(publisher.open_topic(topic).value(), {.next = message.label, .persistence = 1}, message.data));
    settle();
  }
  void answer(std::size_t call, Result<Letter> reply) {
    calls.at(call).reply(std::move(reply));
    settle();
  }
  std::string status() { return mqsc("DISPLAY MEDSTATUS(M)"); }
  std::size_t depth(const std::string& queue) { return broker().catalog().queue(queue)->depth(); }

  bool is_connected = true;
  int offloaded = 0;
  std::deque<Call> calls;
  std::optional<mediation::Mediations> mediations;
};

TEST_F(Mediating, WithNoStepsAMessageKeepsItsBytesAndItsDescriptor) {
  mediate("");
  const codec::Message sent = built::rfh2(codec::intel, {"<odd>not closed"}, built::text(codec::mainframe, "text"));
  put("IN", sent,
      {.expiry = 600, .priority = 7, .persistence = 1, .msg_id = id('M'), .correl_id = id('C'), .reply_to_q = "R"});
  const Message got = only("OUT");
  EXPECT_EQ((codec::Message{got.md.next, got.data}), sent);
  EXPECT_EQ(std::tuple(got.md.expiry, got.md.priority, got.md.persistence, got.md.msg_id, got.md.correl_id,
                       got.md.reply_to_q),
            std::tuple(600, 7, 1, id('M'), id('C'), "R"));
  EXPECT_THAT(status(), Shows("STATUS(RUNNING) MSGS(1) BACKLOG(0)"));
}

TEST_F(Mediating, PropertiesAreSetRenamedAndRemoved) {
  EXPECT_EQ(through("'SET a = ''it''''s <b>''', 'set n=5'", built::text(java, "body")),
            with_usr(R"(<a>it's &lt;b&gt;</a><n dt='i4'>5</n>)"));
  EXPECT_EQ(
      through("'RENAME a TO b', 'REMOVE c', 'RENAME absent TO d'", with_usr(R"(<a dt='i2'>1</a><c>x</c><c>y</c>)")),
      with_usr(R"(<b dt='i2'>1</b>)"));
  EXPECT_EQ(through("'REMOVE a'", with_usr("<a>1</a>")), built::text(java, "body"));
  EXPECT_EQ(through("'SET own.group.p = JMSPriority'", built::text(java, "body")),
            built::rfh2(java, {R"(<own content='properties'><group><p dt='i4'>0</p></group></own>)"},
                        built::text(java, "body")));
}

TEST_F(Mediating, AnRfh1KeepsItsPropertiesAsPairs) {
  const codec::Message body = built::text(codec::mainframe, "body");
  EXPECT_EQ(through("'SET MQPSTopic = ''New''', 'RENAME a TO b'",
                    built::rfh1(codec::mainframe, "MQPSCommand Publish MQPSTopic Old a 1", body)),
            built::rfh1(codec::mainframe, "MQPSCommand Publish MQPSTopic New b 1", body));
}

TEST_F(Mediating, FieldsOfTheDescriptorAreSetAndExpiryIsCapped) {
  mediate(
      "STEPS('SET Root.MQMD.Expiry = 50 WHEN Root.MQMD.Expiry NOT BETWEEN 1 AND 50', "
      "'RENAME rank TO Root.MQMD.Priority', 'SET Root.MQMD.CorrelId = X''43''', 'REMOVE Root.MQMD.ReplyToQ')");
  for (const int expiry : {-1, 20, 900}) put("IN", with_usr("<rank>6</rank>"), {.expiry = expiry, .reply_to_q = "R"});
  std::vector<int> expiries;
  for (const Message& got : drain("OUT")) {
    expiries.push_back(got.md.expiry);
    EXPECT_EQ(std::tuple(got.data, got.md.priority, got.md.correl_id, got.md.reply_to_q),
              std::tuple("body", 6, id('C'), ""));
  }
  EXPECT_EQ(expiries, (std::vector{50, 20, 50}));
}

TEST_F(Mediating, DialectsAndCodePagesAreConverted) {
  const codec::Message command = built::rfh1(java, "MQPSCommand Publish MQPSTopic News", built::text(java, "body"));
  EXPECT_EQ(through("'CONVERT TO RFH2'", command),
            built::rfh2(java, {"<psc><Command>Publish</Command><Topic>News</Topic></psc>"}, built::text(java, "body")));
  EXPECT_EQ(through("'CONVERT TO PLAIN', 'CONVERT TO CCSID 500 ENCODING 785'", command),
            built::text(codec::mainframe, "body"));
  EXPECT_EQ(offloaded, 0);
  const std::string large(100'000, 'x');
  EXPECT_EQ(through("'CONVERT TO CCSID 500 ENCODING 785'", built::text(java, large)),
            built::text(codec::mainframe, large));
  EXPECT_EQ(offloaded, 1);
}

TEST_F(Mediating, ConditionsSeeTheBodyAndEarlierSteps) {
  mediate(
      "STEPS('SET big = TRUE WHEN Body.Order.Total > 100', 'DROP WHEN test = ''y''', 'COPY TO SIDE', 'ROUTE TO BAD "
      "WHEN big')");
  const std::string small = "<Order><Total>5</Total></Order>", large = "<Order><Total>500</Total></Order>";
  put("IN", small), put("IN", large), put("IN", with_usr("<test>y</test>", large));
  EXPECT_EQ(bodies("OUT"), Texts{small});
  EXPECT_EQ(bodies("BAD"), Texts{large});
  EXPECT_EQ(bodies("SIDE"), (Texts{small, large}));
  EXPECT_THAT(status(), Shows("MSGS(2) DROPPED(1)"));
}

TEST_F(Mediating, ASelectorLeavesTheRestForOthers) {
  mediate("SELECTOR('a = ''1''')");
  define("DEFINE MEDIATION(N) SOURCE(IN) TARGET(SIDE) SELECTOR('a = ''2''')");
  for (const std::string a : {"3", "1", "2", "1"}) put("IN", with_usr("<a>" + a + "</a>", a));
  EXPECT_EQ(bodies("OUT"), (Texts{"1", "1"}));
  EXPECT_EQ(bodies("SIDE"), Texts{"2"});
  EXPECT_EQ(bodies("IN"), Texts{"3"});
}

TEST_F(Mediating, AFailedPutLeavesNoCopyAndEndsOnTheExceptionQueueWithItsCause) {
  define("ALTER QLOCAL(OUT) MAXDEPTH(0)");
  mediate("STEPS('SET a = 1', 'COPY TO SIDE') MRRTY(2) MRTMR(100) EXCEPTQ(BAD)");
  put("IN", "body", {.report = reports::exception, .persistence = 1, .reply_to_q = "SIDE"});
  advance(100ms);
  EXPECT_THAT(status(), Shows("STATUS(RETRYING) BACKLOG(1) RETRIES(2)"));
  EXPECT_EQ(depth("SIDE"), 0U);
  advance(100ms);
  EXPECT_EQ(only("SIDE").md.feedback, 2053);
  const Message letter = only("BAD");
  const codec::Chain chain = codec::read_chain(letter.payload());
  const auto& header = std::get<codec::Dlh>(chain.links.at(0).header);
  EXPECT_EQ(std::tuple(header.cause, header.dest_q_name, header.put.appl_name), std::tuple(Reason::q_full, "IN", "M"));
  EXPECT_THAT(letter.data, HasSubstr("<Cause>putting to queue OUT: queue OUT is at its MAXDEPTH(0)</Cause>"));

  // As a dead-letter handler sends it back.
  define("ALTER QLOCAL(OUT) MAXDEPTH(1)");
  EXPECT_EQ(through("", {chain.links[0].next, letter.data.substr(chain.links[0].end)}), built::text(java, "body"));
}

TEST_F(Mediating, StrictOrderHoldsTheQueueUntilTheCauseIsMendedOrTheMessageSkipped) {
  mediate("ORDER(STRICT) MRRTY(0) STEPS('CONVERT TO RFH2 WHEN a = ''bad''')");
  EXPECT_EQ(reason_of(app().open_queue({.object_name = "IN"}, wire::open_options::input_shared)),
            Reason::object_in_use);
  put("IN", "1"), put("IN", with_usr("<a>bad</a>")), put("IN", "3");
  advance(60s);
  EXPECT_EQ(bodies("OUT"), Texts{"1"});
  EXPECT_THAT(status(), AllOf(Shows("STATUS(HELD) BACKLOG(2)"), HasSubstr("step 1 ('CONVERT TO RFH2")));
  define("ALTER QLOCAL(OUT) PUT(DISABLED)");
  EXPECT_THAT(mqsc("RESOLVE MEDIATION(M) ACTION(SKIP)"), HasSubstr("accepted"));
  EXPECT_EQ(bodies(dead_letters), Texts{"body"});
  EXPECT_THAT(status(), Shows("STATUS(HELD) BACKLOG(1) FAILED(1)"));
  define("ALTER QLOCAL(OUT) PUT(ENABLED)");
  advance(10s);
  EXPECT_EQ(bodies("OUT"), Texts{"3"});
  EXPECT_THAT(mqsc("RESOLVE MEDIATION(M) ACTION(RETRY)"), HasSubstr("no mediation M holds"));
}

TEST_F(Mediating, AMessageThatCannotBeSetAsideStaysWhereItIs) {
  define("ALTER QLOCAL(OUT) MAXDEPTH(0)\nALTER QLOCAL(BAD) MAXDEPTH(0)");
  mediate("MRRTY(0) EXCEPTQ(BAD)");
  put("IN", "body");
  EXPECT_THAT(status(), Shows("STATUS(HELD) BACKLOG(1)"));
  define("ALTER MEDIATION(M) ENABLED(NO)");
  settle();
  EXPECT_EQ(only("IN").md.backout_count, 0);
}

TEST_F(Mediating, ServicesAreAskedAtOnceUpToTheLimitButOneByOneInStrictOrder) {
  mediate("STEPS('ASK a.b WAIT 70') MAXCONC(2)");
  for (const char* text : {"1", "2", "3"}) put("IN", text);
  ASSERT_EQ(calls.size(), 2U);
  EXPECT_EQ(std::tuple(calls[0].question.subject, calls[0].question.wait), std::tuple("a.b", 70ms));
  EXPECT_EQ(bodies("IN"), Texts{"3"});  // The others are locked.
  answer(1, keep), answer(0, keep);
  EXPECT_EQ(bodies("OUT"), (Texts{"2", "1"}));

  calls.clear();
  mediate("STEPS('ASK a.b') ORDER(STRICT)");
  put("IN", "1"), put("IN", "2");
  EXPECT_EQ(calls.size(), 1U);
}

TEST_F(Mediating, AServiceSeesUtf8AndItsReplyReturnsToTheCodePage) {
  mediate("STEPS('ASK s')");
  put("IN",
      built::rfh2(java, {R"(<usr><n dt='i4'>5</n><old>é</old></usr>)"}, built::text(codec::mainframe, "question")));
  const Letter& request = calls.at(0).question.letter;
  EXPECT_EQ(request.data, "question");
  EXPECT_THAT(request.headers.back().second,
              AllOf(HasSubstr(R"("n":5,"old":"\u00e9")"), HasSubstr(R"("Root.MQMD.Priority":0)")));
  answer(0, Letter{{{"mq-action", "replace"}, {"MQ-Set", R"({"n": 6, "old": null, "Root.MQMD.CorrelId": "43"})"}},
                   "answer"});
  const Message got = only("OUT");
  EXPECT_EQ(got.data,
            built::rfh2(java, {R"(<usr><n dt='i4'>6</n></usr>)"}, built::text(codec::mainframe, "answer")).data);
  EXPECT_EQ(got.md.correl_id, id('C'));
}

TEST_F(Mediating, AReplyThatIsNotUnderstoodIsAFailure) {
  mediate("STEPS('ASK s') MRRTY(0)");
  const auto setting = [](const char* json) { return Letter{{{"MQ-Action", "keep"}, {"MQ-Set", json}}}; };
  const std::pair<Letter, std::string> cases[] = {
      {{{}, R"({"stream":"S","seq":1})"}, "no header MQ-Action"},
      {{{{"Nats-Service-Error", "no such customer"}}}, "no such customer"},
      {{{{"MQ-Action", "replace"}}, "\xFF"}, "not UTF-8"},
      {setting("[1]"), "not a JSON object"},
      {setting(R"({"a<b": 1})"), "is not a name"},
      {setting(R"({"a": {}})"), "a value is text"},
      {setting(R"({"Root.MQMD.UserIdentifier": "mqm"})"), "can change only"}};
  for (const auto& [reply, cause] : cases) {
    put("IN", "body");
    answer(calls.size() - 1, reply);
    EXPECT_THAT(only(dead_letters).data, AllOf(HasSubstr(cause), testing::EndsWith("body")));
  }
  EXPECT_EQ(depth("OUT"), 0U);
}

TEST_F(Mediating, WhatIsInHandOutlastsACrashAnAlterAndTheLossOfNats) {
  mediate("STEPS('ASK s') MRRTY(0)");
  put("IN", "body", durable);
  restart();
  define("ALTER MEDIATION(M) DESCR('altered')");
  settle();
  is_connected = false;
  answer(2, fail(Reason::connection_broken, "not connected"));
  EXPECT_THAT(status(), Shows("STATUS(BLOCKED) BACKLOG(1)"));
  is_connected = true;
  advance(1s);
  ASSERT_EQ(calls.size(), 4U);
  for (const std::size_t call : {0U, 1U, 3U}) answer(call, keep);
  restart();
  EXPECT_EQ(bodies("OUT"), Texts{"body"});
  EXPECT_EQ(depth("IN") + depth(dead_letters), 0U);
}

TEST_F(Mediating, AMessageThatExpiresInHandGoesNowhere) {
  mediate("STEPS('ASK s')");
  put("IN", "body", {.expiry = 10});
  advance(5s);
  answer(0, keep);
  EXPECT_THAT(status(), Shows("CURMSGS(0) MSGS(0) BACKLOG(0)"));
}

TEST_F(Mediating, ArrivalAndDeliveryAreReportedOnceEvenFromDisk) {
  body_memory = 0;
  restart();
  mediate("STEPS('ASK s')");
  put("IN", "body", {.report = reports::coa | reports::cod, .persistence = 1, .reply_to_q = "SIDE"});
  answer(0, keep);
  EXPECT_EQ(bodies("OUT"), Texts{"body"});
  std::vector<int> feedback;
  for (const Message& report : drain("SIDE")) feedback.push_back(report.md.feedback);
  EXPECT_EQ(feedback, (std::vector{259, 260}));
}

TEST_F(Mediating, ATopicServesAtEitherEnd) {
  define(
      "DEFINE MEDIATION(M) TOPICSTR('Old/#', 'Old/All') SELECTOR('Body.a = 1') STEPS('COPY TO SIDE WHEN MQTopicString "
      "= ''Old/B''')\n"
      "DEFINE MEDIATION(N) TOPICSTR('Old/All') TARGET(OUT) STEPS('CONVERT TO RFH1') ENABLED(NO)");
  publish("Old/A", built::text(java, "<a>2</a>"));
  publish("Old/B", built::text(java, "<a>1</a>"));
  EXPECT_EQ(bodies("SIDE"), Texts{"<a>1</a>"});
  EXPECT_THAT(status(), Shows("MSGS(1)"));  // It never takes its own.
  EXPECT_THAT(mqsc("EXPLAIN TOPICSTR('Old/All')"), HasSubstr("waits for mediation N"));
  EXPECT_THAT(mqsc("DELETE MEDIATION(N)"), HasSubstr("1 publication(s) wait"));
  EXPECT_THAT(mqsc("DELETE SUB(SYSTEM.MEDIATION.N)"), HasSubstr("belongs to mediation N"));
  EXPECT_THAT(mqsc("DUMP QMGR"), AllOf(HasSubstr("DEFINE MEDIATION('N')"), Not(HasSubstr("SYSTEM.MEDIATION"))));
  restart();
  define("ALTER MEDIATION(N) ENABLED(YES) TOPICSTR('Other')");
  settle();
  EXPECT_THAT(only("OUT").data, HasSubstr("MQPSCommand Publish MQPSTopic Old/All"));
  define("DELETE MEDIATION(N)\nDELETE MEDIATION(M)");
  settle();
  EXPECT_EQ(broker().subscriptions().count(), 0U);
  EXPECT_EQ(broker().catalog().names_starting(broker::Kind::queue, "SYSTEM.MANAGED"), Texts{});
}

TEST_F(Mediating, ItsSubscriptionHasItsScope) {
  define("DEFINE MEDIATION(M) TOPICSTR('Old/#') TARGET(OUT) SUBSCOPE(QMGR)");
  EXPECT_THAT(mqsc("DISPLAY SUB(SYSTEM.MEDIATION.M) SUBSCOPE"), Shows("SUBSCOPE(QMGR)"));
  define("ALTER MEDIATION(M) SUBSCOPE(ALL)");
  EXPECT_THAT(mqsc("DISPLAY SUB(SYSTEM.MEDIATION.M) SUBSCOPE"), Shows("SUBSCOPE(ALL)"));
  EXPECT_THAT(mqsc("DEFINE MEDIATION(N) SOURCE(IN) TARGET(OUT) SUBSCOPE(QMGR)"), HasSubstr("is for a source topic"));
}

TEST_F(Mediating, APublicationInAnyDialectBecomesACommandInAnyOther) {
  for (const Dialect to : {Dialect::rfh1, Dialect::rfh2, Dialect::pcf}) {
    define(fmt::format("DEFINE MEDIATION(M) TOPICSTR('#') TARGET(OUT) STEPS('CONVERT TO {}') REPLACE", name_of(to)));
    for (const Dialect from : {Dialect::rfh1, Dialect::rfh2, Dialect::pcf}) {
      put(default_stream, CommandRig::encode({.topics = {"News"}}, from, "body"));
      const Message got = only("OUT");
      const auto command = codec::decode_command(got.payload());
      ASSERT_TRUE(command) << status();
      EXPECT_EQ(std::tuple(command->dialect, command->command.topics), std::tuple(to, Texts{"News"}));
      EXPECT_THAT(got.data, HasSubstr("body"));
    }
  }
}

TEST_F(Mediating, APublicationThatIsSentBackStillHasItsTopic) {
  define(
      "ALTER QLOCAL(OUT) MAXDEPTH(0)\nDEFINE MEDIATION(M) TOPICSTR('#') TARGET(OUT) STEPS('CONVERT TO RFH1') MRRTY(0)");
  publish("News", built::text(java, "body"));
  const Message letter = only(dead_letters);
  const codec::Link header = codec::read_chain(letter.payload()).links.at(0);
  define("ALTER QLOCAL(OUT) MAXDEPTH(1)");
  put(std::get<codec::Dlh>(header.header).dest_q_name, codec::Message{header.next, letter.data.substr(header.end)});
  EXPECT_THAT(only("OUT").data, AllOf(HasSubstr("MQPSTopic News"), Not(HasSubstr("psgate_failure"))));
}

TEST_F(Mediating, LoopsAreCutThroughTopicsAndThroughExceptionQueues) {
  define("DEFINE MEDIATION(M) SOURCE(IN) TOPICSTR('T') ORDER(STRICT)\nDEFINE SUB(BACK) TOPICSTR('T') DEST(IN)");
  put("IN", "body");
  EXPECT_THAT(status(), Shows("MSGS(10) FAILED(1)"));
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason{2541}});

  define(
      "DEFINE MEDIATION(M) SOURCE(IN) TARGET(SIDE) EXCEPTQ(SIDE) REPLACE\nDEFINE MEDIATION(N) SOURCE(SIDE) TARGET(IN) "
      "EXCEPTQ(IN)");
  settle();
  put("IN", "body");
  EXPECT_THAT(status(), Shows("STATUS(HELD) BACKLOG(1)"));
}

TEST_F(Mediating, ItHasItsUsersAuthorityAndWaitsWhileThatFallsShort) {
  mediate("MCAUSER('med') EXCEPTQ(BAD) ENABLED(NO)");
  put("IN", "body");
  define("DEFINE USER('root') GROUPS('mqm')\nALTER MEDIATION(M) ENABLED(YES)");
  for (const auto& [queue, right] : {std::pair("IN", "GET"), std::pair("OUT", "PUT"), std::pair("BAD", "PUT")}) {
    advance(1s);
    EXPECT_EQ(mediations->status().at(0).state, mediation::State::blocked);
    EXPECT_THAT(mediations->status().at(0).last_error, AllOf(HasSubstr("2035"), HasSubstr("'med'"), HasSubstr(queue)));
    define(fmt::format("SET AUTHREC PROFILE({}) OBJTYPE(QUEUE) PRINCIPAL('med') AUTHADD({})", queue, right));
  }
  advance(1s);
  EXPECT_EQ(depth("OUT"), 1U);
  EXPECT_EQ(broker().entries_on(*broker().catalog().queue("OUT")).first().entry->content().provenance.principal.user,
            "med");

  const auto run_as = [&](const std::string& user, const char* command) {
    return reason_of(admin::run_text(administration(), {{user, broker::Trust::authenticated}}, command));
  };
  for (const char* command : {"DEFINE MEDIATION(N) SOURCE(IN) TARGET(OUT)", "ALTER MEDIATION(M) MCAUSER('mqm')",
                              "DELETE MEDIATION(M)", "DISPLAY MEDIATION(M)", "RESOLVE MEDIATION(M) ACTION(SKIP)"}) {
    EXPECT_EQ(run_as("med", command), Reason::not_authorized) << command;
  }
  EXPECT_EQ(run_as("root", "DEFINE MEDIATION(N) SOURCE(IN) TARGET(OUT)"), Reason::none);
  EXPECT_EQ(broker().catalog().find<broker::MediationDefinition>("N")->mca_user, "root");
}

TEST_F(Mediating, ItsQueuesCannotBeDeletedAndOneThatIsMissingBlocksIt) {
  mediate("STEPS('COPY TO SIDE', 'ROUTE TO LATER WHEN a = 1') EXCEPTQ(BAD)");
  for (const std::string queue : {"IN", "OUT", "SIDE", "BAD"}) {
    EXPECT_THAT(mqsc("DELETE QLOCAL(" + queue + ")"), HasSubstr("mediation M uses queue " + queue));
  }
  put("IN", "body");
  EXPECT_THAT(status(), AllOf(Shows("STATUS(BLOCKED)"), HasSubstr("there is no queue LATER")));
  define("DEFINE QLOCAL(LATER)");
  settle();
  EXPECT_EQ(bodies("OUT"), Texts{"body"});
  EXPECT_THAT(mqsc("ALTER MEDIATION(M) TARGET(SYSTEM.ADMIN.COMMAND.QUEUE)"), HasSubstr("no mediation may put there"));
}

TEST_F(Mediating, OnlyTheDescriptorOfASegmentCanBeChanged) {
  mediate("STEPS('SET a = 1') MRRTY(0)");
  put("IN", "part", {.grouping = {.group_id = id('G'), .msg_flags = codec::msg_flags::segment}});
  EXPECT_THAT(status(), AllOf(Shows("FAILED(1)"), HasSubstr("is a segment")));
}

TEST_F(Mediating, AChangeRaisesAConfigurationEvent) {
  define("ALTER QMGR CONFIGEV(ENABLED)");
  drain("SYSTEM.ADMIN.CONFIG.EVENT");
  mediate("STEPS('DROP WHEN a = 1')");
  const Message event = only("SYSTEM.ADMIN.CONFIG.EVENT");
  EXPECT_EQ(codec::read_pcf(event.data, event.md.next.coding).value().header.reason_code, Reason::config_create_object);
  EXPECT_THAT(event.data, AllOf(HasSubstr("STEPS=DROP WHEN a = 1"), HasSubstr("ORDER=ANY")));
}

TEST_F(Mediating, AFaultInADefinitionIsNamedWithItsPlace) {
  const std::pair<std::string, std::string> steps[] = {
      {"'DROP WHEN a = 1', 'MOVE TO X'", "step 2 ('MOVE TO X'), character 1: expected CONVERT, SET"},
      {"'ROUTE X'", "character 7: expected TO, but found 'X'"},
      {"'ROUTE TO WHEN a = 1'", "character 10: expected a queue's name"},
      {"'COPY TO A-B'", "character 9: a queue's name has"},
      {"'SET a = ''x'", "character 9: the quote is not closed"},
      {"'SET a = \"x\"'", "character 9: expected text in apostrophes"},
      {"'SET a = 1 2'", "character 11: expected WHEN or the end"},
      {"'SET Root.MQMD.Expiry = 0'", "character 24: Expiry is 0"},
      {"'SET Root.MQMD.priority = 1'", "the MQMD has no field priority"},
      {"'SET MQMD.Priority = 1'", "starts with Root.MQMD."},
      {"'SET JMSType = ''x'''", "JMSType can only be read"},
      {"'CONVERT TO CCSID 99'", "character 18: expected a CCSID"},
      {"'ASK a.*'", "no wildcard"},
      {"'ASK $JS.API.X'", "belongs to NATS"},
      {"'DROP WHEN'", "character 10: expected a condition"},
      {"'DROP WHEN a = = 1'", "character 11: in the condition that starts here, at character 5"},
      {"'SET a = 'x''", "double any inside it"},
      {"'DROP', 'DROP'", "no message would reach step 2"}};
  for (const auto& [text, fault] : steps) {
    EXPECT_THAT(mqsc("DEFINE MEDIATION(M) SOURCE(IN) TARGET(OUT) STEPS(" + text + ")"), HasSubstr(fault));
  }
  const std::pair<std::string, std::string> others[] = {
      {"TARGET(OUT)", "needs a SOURCE"},
      {"SOURCE(IN)", "needs a TARGET"},
      {"SOURCE(IN) TARGET(IN)", "would be a loop"},
      {"SOURCE(IN) TARGET(OUT) TOPICSTR(T)", "'T' is too many"},
      {"SOURCE(IN) TARGET(OUT) SELECTOR('Body.a = 1')", "a step's WHEN can"}};
  for (const auto& [text, fault] : others) EXPECT_THAT(mqsc("DEFINE MEDIATION(M) " + text), HasSubstr(fault));
  EXPECT_TRUE(broker().catalog().all<broker::MediationDefinition>().empty());
}

}  // namespace
}  // namespace psgate::gateway::mediation_test
