// Publishers that register, by RegPub or by publishing, and streams that a registration brings into being.
#include "tests/gateway/rig.hpp"
#include "tests/gateway/shows.hpp"

namespace psgate::gateway::publisher_test {
namespace {

using namespace codec::reg_options;
using codec::pub_options::no_registration;
using testing::HasSubstr;
using testing::Not;

class Publishing : public CommandRig {
 protected:
  static Command reg_pub(Texts topics, std::int32_t options = 0) {
    return {.verb = Verb::reg_pub, .topics = std::move(topics), .reg_options = options, .q_name = "OTHER"};
  }
  static Command dereg_pub(Texts topics, std::int32_t options = 0) {
    return {.verb = Verb::dereg_pub, .topics = std::move(topics), .reg_options = options, .q_name = "OTHER"};
  }
  static Command publication(std::string topic, std::int32_t options = 0, std::int32_t pub_options = 0) {
    return {.topics = {std::move(topic)}, .reg_options = options, .pub_options = pub_options, .q_name = "OTHER"};
  }
  Texts registered() {
    std::multiset<std::string> topics;
    for (const auto& [number, publisher] : broker().publishers().all()) topics.insert(publisher.topic);
    return {topics.begin(), topics.end()};
  }
  // Leaves app() an administrator, and has bob send the commands, with no authority over streams.
  void send_as_bob() {
    EXPECT_THAT(mqsc("DEFINE USER('admin') GROUPS('mqm')"), HasSubstr("created"));
    define(R"(DEFINE CHANNEL(BOB) CHLTYPE(SVRCONN) MCAUSER('bob')
              SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('bob') AUTHADD(CONNECT,DSP)
              SET AUTHREC OBJTYPE(TOPIC) PROFILE('**') PRINCIPAL('bob') AUTHADD(PUB,SUB,DSP))");
    for (const std::string& queue : Texts{control_queue, "REPLY", "SUB", "SYSTEM.ADMIN.COMMAND.QUEUE"})
      grant(queue, "PUT");
    grant("SYSTEM.MQSC.REPLY.QUEUE", "GET,DSP");
    sender = &connect({.channel = "BOB"});
  }
  void grant(const std::string& queue, std::string_view rights) {
    define(fmt::format("SET AUTHREC OBJTYPE(QUEUE) PROFILE('{}') PRINCIPAL('bob') AUTHADD({})", queue, rights));
  }
};
INSTANTIATE_TEST_SUITE_P(In, Publishing, testing::Values(Dialect::rfh1, Dialect::pcf));

TEST_P(Publishing, ARegistrationLastsFromRegPubToDeregPubAndThroughARestart) {
  EXPECT_EQ(run(reg_pub({"a/1", "a/2", "a*", "b", "c"}, direct_requests), {.persistence = 0}), Reason::none);
  crash_and_restart();
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER('b')"), Shows("PUBLISHER(b) STREAM(SYSTEM.BROKER.DEFAULT.STREAM) QNAME(OTHER) "
                                                    "USERID(alice) DIRECTREQ(YES) IMPLICIT(NO) EXPIRY(UNLIMITED)"));
  EXPECT_EQ(run(dereg_pub({"b", "missing"})), Reason::not_registered);
  EXPECT_EQ(run(dereg_pub({"a%*"})), Reason::none);
  EXPECT_EQ(registered(), (Texts{"a/1", "a/2", "b", "c"}));
  EXPECT_EQ(run(dereg_pub({"a/?", "*1"})), Reason::none);
  crash_and_restart();
  EXPECT_EQ(registered(), (Texts{"b", "c"}));
  EXPECT_EQ(run(dereg_pub({}, dereg_all)), Reason::none);
  EXPECT_EQ(run(dereg_pub({}, dereg_all)), Reason::not_registered);
}

TEST_P(Publishing, TheIdentityIsTheQueueAndTheCorrelIdAndHasOneOwner) {
  EXPECT_EQ(run(reg_pub({"t"})), Reason::none);
  EXPECT_EQ(run(reg_pub({"t"}, correl_as_id), {.correl_id = id('x')}), Reason::none);
  EXPECT_EQ(run(dereg_pub({"t"}, correl_as_id), {.correl_id = id('y')}), Reason::not_registered);
  EXPECT_EQ(run(dereg_pub({"t"}, correl_as_id), {.correl_id = id('x')}), Reason::none);
  sender = &connect({.user = "bob"});
  EXPECT_EQ(run(reg_pub({"u", "t"})), Reason::duplicate_identity);
  EXPECT_EQ(run(dereg_pub({"t"})), Reason::duplicate_identity);
  EXPECT_EQ(run(publication("t", anonymous)), Reason::none);
  EXPECT_EQ(registered(), Texts{"t"});
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER(*)"), Shows("USERID(alice) ANON(NO)"));
}

TEST_P(Publishing, OptionsStayUntilACommandNamesOthers) {
  EXPECT_EQ(run(reg_pub({"t"}, anonymous)), Reason::none);
  EXPECT_EQ(run(reg_pub({"t"})), Reason::none);
  EXPECT_EQ(run(publication("t")), Reason::none);
  EXPECT_EQ(run(publication("t", local, no_registration)), Reason::none);
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER(*)"), Shows("ANON(YES) LOCAL(NO)"));
  EXPECT_EQ(run(publication("t", local), {.persistence = 0}), Reason::none);
  crash_and_restart();
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER(*)"), Shows("ANON(NO) LOCAL(YES) IMPLICIT(NO)"));
}

TEST_P(Publishing, ALocalPublishersPublicationsStayOnThisGateway) {
  const broker::QueueView outbox = broker().administration().provide_outbox().value();
  broker().administration().share_topics([](std::string_view) { return true; });
  EXPECT_EQ(run(reg("t")), Reason::none);
  EXPECT_EQ(run(reg_pub({"t"}, local)), Reason::none);
  EXPECT_EQ(run(publication("t")), Reason::none);
  EXPECT_EQ(outbox->depth(), 0U);
  EXPECT_EQ(run(publication("t", 0, no_registration)), Reason::none);
  EXPECT_EQ(outbox->depth(), 1U);
  EXPECT_EQ(topics(), (Texts{"t", "t"}));
}

TEST_P(Publishing, APublishRegistersAsDurablyAsItIsPersistent) {
  define("DEFINE TOPIC(SHUT) TOPICSTR('shut') PUB(DISABLED)");
  EXPECT_EQ(run(publication("kept"), {.expiry = 10}), Reason::none);
  EXPECT_EQ(run(publication("passing"), {.persistence = 0}), Reason::none);
  EXPECT_EQ(run(publication("promoted"), {.persistence = 0}), Reason::none);
  EXPECT_EQ(run(publication("promoted")), Reason::none);
  EXPECT_EQ(run(publication("declined", 0, no_registration)), Reason::none);
  EXPECT_EQ(run(publication("shut")), Reason::put_inhibited);
  EXPECT_EQ(put(default_stream, encode({.topics = {"no queue"}}, GetParam())), Reason::none);
  EXPECT_EQ(put(default_stream, encode({.topics = {"gone"}}, GetParam()), {.reply_to_q = "GONE"}), Reason::none);
  EXPECT_EQ(put(default_stream, encode(publication("v7"), Dialect::rfh2)), Reason::none);
  advance(2s);
  EXPECT_EQ(registered(), (Texts{"kept", "passing", "promoted"}));
  crash_and_restart();
  EXPECT_EQ(registered(), (Texts{"kept", "promoted"}));
  sender = &connect({.user = "bob"});
  EXPECT_EQ(run(reg_pub({"kept"})), Reason::none);
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER('kept')"), Shows("USERID(bob) IMPLICIT(NO)"));
}

TEST_P(Publishing, ARegistrationEndsWithItsExpiryOrItsTemporaryQueue) {
  EXPECT_EQ(run(reg_pub({"brief"}), {.expiry = 50}), Reason::none);
  crash_and_restart();
  client::Connection& other = connect({.user = "alice"});
  Command command = reg_pub({"temporary"});
  command.q_name = other
                       .open_queue({.object_name = std::string(broker::names::default_model), .dynamic_q_name = "T.*"},
                                   wire::open_options::input_exclusive)
                       .value()
                       .name;
  EXPECT_EQ(run(command), Reason::none);
  EXPECT_EQ(registered(), (Texts{"brief", "temporary"}));
  drop(other);
  EXPECT_EQ(registered(), Texts{"brief"});
  advance(5s);
  EXPECT_EQ(registered(), Texts{});
}

TEST_P(Publishing, TheLimitRefusesARegPubButNeverAPublish) {
  limits.broker.publishers = 4;
  crash_and_restart();
  EXPECT_EQ(run(reg("*")), Reason::none);
  for (const char* topic : {"1", "2", "3"}) EXPECT_EQ(run(publication(topic)), Reason::none);
  EXPECT_EQ(run(reg_pub({"a", "b", "c"})), Reason::resource_problem);
  EXPECT_EQ(run(reg_pub({"a", "b"})), Reason::none);
  EXPECT_EQ(run(reg_pub({"a"}, local)), Reason::none);
  EXPECT_EQ(run(publication("4")), Reason::none);
  EXPECT_EQ(registered(), (Texts{"1", "2", "a", "b"}));
  EXPECT_EQ(topics(), (Texts{"1", "2", "3", "4"}));
}

TEST_P(Publishing, ARegPubThatCannotBeAnsweredRegistersNobody) {
  EXPECT_EQ(put(control_queue, encode(reg_pub({"t"}), GetParam()), request({.reply_to_q = "MISSING"})), Reason::none);
  EXPECT_EQ(dead_letter_reasons(), std::vector{Reason::unknown_object_name});
  EXPECT_EQ(registered(), Texts{});
}

TEST_P(Publishing, OnlyAnAdministratorClearsRegistrationsOrSeesAnonymousOnes) {
  EXPECT_EQ(run(reg_pub({"a/1", "b"})), Reason::none);
  EXPECT_EQ(run(reg_pub({"a/hidden"}, anonymous)), Reason::none);
  EXPECT_EQ(publish("a/3"), Reason::none);
  send_as_bob();
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER(*)", sender), testing::AllOf(HasSubstr("a/1"), Not(HasSubstr("hidden"))));
  EXPECT_THAT(mqsc("DISPLAY PUBLISHER(*) WHERE(ANON EQ YES)"),
              testing::AllOf(HasSubstr("hidden"), Not(HasSubstr("a/1"))));
  EXPECT_THAT(mqsc("CLEAR PUBLISHER(*)", sender), HasSubstr("mqm"));
  EXPECT_THAT(mqsc("CLEAR PUBLISHER(*) STREAM(ELSEWHERE)"), HasSubstr("no such publisher"));
  EXPECT_THAT(mqsc("CLEAR PUBLISHER('a/*') QNAME(OTHER)"), HasSubstr("2 registration(s)"));
  crash_and_restart();
  EXPECT_EQ(registered(), (Texts{"a/3", "b"}));
}

class Streams : public Publishing {
 protected:
  static Command on(std::string stream, Command command) {
    command.stream = std::move(stream);
    return command;
  }
  void define_model() { define("DEFINE QMODEL(SYSTEM.BROKER.MODEL.STREAM) DEFTYPE(PERMDYN) MAXDEPTH(77)"); }
  Texts listed() { return broker().catalog().find<broker::NamelistDefinition>(broker::names::stream_list)->names; }
};
INSTANTIATE_TEST_SUITE_P(In, Streams, testing::Values(Dialect::rfh1, Dialect::pcf));

TEST_P(Streams, AreMadeFromTheModelIfThereIsOne) {
  EXPECT_EQ(run(on("NEWS", reg("*"))), Reason::unknown_stream);
  define("DEFINE QMODEL(SYSTEM.BROKER.MODEL.STREAM) DEFTYPE(TEMPDYN)");
  EXPECT_EQ(run(on("NEWS", reg("*"))), Reason::unknown_stream);
  define("ALTER QMODEL(SYSTEM.BROKER.MODEL.STREAM) DEFTYPE(PERMDYN) DEFPSIST(YES) MAXDEPTH(77)");
  EXPECT_EQ(run(on("NEWS", reg("*"))), Reason::none);
  EXPECT_EQ(run(on("SPORT", reg_pub({"t"}))), Reason::none);
  EXPECT_EQ(run(on("NEWS", publication("before"))), Reason::none);
  crash_and_restart();
  EXPECT_THAT(mqsc("DISPLAY QLOCAL(NEWS)"), Shows("DEFTYPE(PERMDYN) MAXDEPTH(77)"));
  EXPECT_EQ(run(on("NEWS", publication("after"))), Reason::none);
  EXPECT_EQ(run(on("SPORT", publication("t"))), Reason::none);
  EXPECT_EQ(topics(), (Texts{"before", "after"}));
}

TEST_P(Streams, TakeOverALocalQueueWithWhatWaitsOnIt) {
  define("DEFINE QLOCAL(NEWS)");
  EXPECT_EQ(put("NEWS", encode({.topics = {"early"}}, GetParam())), Reason::none);
  EXPECT_EQ(run(on("NEWS", reg("*"))), Reason::none);
  EXPECT_EQ(topics(), Texts{"early"});
}

TEST_P(Streams, AreNeverMadeOfAQueueThatHasAnotherUse) {
  define_model();
  define(R"(DEFINE QALIAS(ALIAS) TARGET(OTHER)
            DEFINE QLOCAL(XMIT) USAGE(XMITQ)
            DEFINE QLOCAL(READ)
            DEFINE QLOCAL(DEAD)
            DEFINE QLOCAL(FED)
            ALTER QMGR DEADQ(DEAD)
            DEFINE SUB(FEED) TOPICSTR('t') DEST(FED))");
  ASSERT_TRUE(app().open_queue({.object_name = "READ"}, wire::open_options::input_shared));
  const Texts before = listed();
  for (const std::string& name :
       Texts{"ALIAS", "XMIT", "READ", "DEAD", "FED", "SUB", "REPLY", control_queue, "SYSTEM.BROKER.NEW"}) {
    EXPECT_EQ(run(on(name, reg("t"))), Reason::unknown_stream) << name;
  }
  EXPECT_EQ(listed(), before);
}

TEST_P(Streams, AreNotLeftBehindByACommandThatFails) {
  define_model();
  const Texts before = listed();
  Command astray = on("NEWS", reg("t"));
  astray.q_name = "MISSING";
  EXPECT_EQ(run(astray), Reason::q_name_error);
  EXPECT_EQ(run(on("NEWS", dereg("t"))), Reason::unknown_stream);
  crash_and_restart();
  EXPECT_EQ(broker().catalog().queue("NEWS"), nullptr);
  EXPECT_EQ(listed(), before);
}

TEST_P(Streams, NeedTheCallersAuthority) {
  define_model();
  define("DEFINE QLOCAL(THEIRS)");
  send_as_bob();
  EXPECT_EQ(run(on("NEWS", reg("t"))), Reason::command_not_authorized);
  grant("SYSTEM.BROKER.MODEL.STREAM", "BROWSE");
  EXPECT_EQ(run(on("NEWS", reg("t"))), Reason::none);
  EXPECT_EQ(run(on("SPORT", reg_pub({"t"}))), Reason::command_not_authorized);
  grant("SYSTEM.BROKER.MODEL.STREAM", "PUT");
  EXPECT_EQ(run(on("SPORT", reg_pub({"t"}))), Reason::none);
  const auto open_sport = [&] { return sender->open_queue({.object_name = "SPORT"}, wire::open_options::output); };
  EXPECT_EQ(reason_of(open_sport()), Reason::not_authorized);
  grant("SPORT", "PUT");
  EXPECT_EQ(run(on("SPORT", publication("t"))), Reason::none);
  grant("THEIRS", "PUT,BROWSE,GET");
  EXPECT_EQ(run(on("THEIRS", reg("t"))), Reason::command_not_authorized);
  grant("THEIRS", "CHG");
  EXPECT_EQ(run(on("THEIRS", reg("t"))), Reason::none);
}

TEST_P(Streams, AreAtMostAsManyAsANamelistHolds) {
  define_model();
  broker::NamelistDefinition list{.name = std::string(broker::names::stream_list), .names = listed()};
  while (list.names.size() < 255) list.names.push_back(fmt::format("S{}", list.names.size()));
  ASSERT_TRUE(broker().administration().alter(list));
  EXPECT_EQ(run(on("LAST", reg("t"))), Reason::none);
  EXPECT_EQ(run(on("MORE", reg("t"))), Reason::unknown_stream);
  EXPECT_EQ(run(on("S7", reg("t"))), Reason::none);
  EXPECT_EQ(run(on("S7", publication("t"))), Reason::none);
  EXPECT_EQ(topics(), Texts{"t"});
}

TEST_P(Streams, CannotBeDeletedWhileTheyAreRead) {
  define_model();
  EXPECT_EQ(run(on("NEWS", reg("t"))), Reason::none);
  const auto queue = app().open_queue({.object_name = "NEWS"}, wire::open_options::output).value();
  EXPECT_EQ(reason_of(app().close(queue, wire::close_options::delete_purge)), Reason::object_in_use);
  EXPECT_EQ(run(on("NEWS", publication("t"))), Reason::none);
  EXPECT_EQ(topics(), Texts{"t"});
}

TEST_P(Streams, LoseTheirRegistrationsWithTheirQueue) {
  define_model();
  for (const char* stream : {"NEWS", "SPORT"}) {
    EXPECT_EQ(run(on(stream, reg("t"))), Reason::none);
    EXPECT_EQ(run(on(stream, reg_pub({stream}))), Reason::none);
  }
  define("ALTER QMGR PSMODE(COMPAT)");
  define("DELETE QLOCAL(NEWS)\nDELETE QLOCAL(SPORT)");
  define("DEFINE QLOCAL(SPORT)");
  crash_and_restart();
  EXPECT_EQ(registered(), (Texts{"NEWS", "SPORT"}));
  define("ALTER QMGR PSMODE(ENABLED)");
  EXPECT_EQ(registered(), Texts{"SPORT"});
  EXPECT_EQ(run(on("NEWS", reg("u"))), Reason::none);
  EXPECT_EQ(run(on("NEWS", dereg("t"))), Reason::not_registered);
  EXPECT_EQ(run(on("SPORT", dereg("t"))), Reason::none);
}

}  // namespace
}  // namespace psgate::gateway::publisher_test
