// Links, gateway to gateway. OLD stands in for the queue manager that is being left.
#include <fstream>
#include <random>

#include "codec/chain.hpp"
#include "codec/rfh.hpp"
#include "gateway/security/passwords.hpp"
#include "tests/gateway/shows.hpp"
#include "tests/network/node.hpp"

namespace psgate::tests {
namespace {

using gateway::Shows;
using testing::HasSubstr;

constexpr const char* status = "DISPLAY LINKSTATUS(*)";
constexpr const char* dead_letters = "SYSTEM.DEAD.LETTER.QUEUE";

class Link : public testing::Test {
 protected:
  std::string definition(std::string_view more) const {
    return fmt::format("DEFINE LINK(OLD) REPLACE CONNAME('127.0.0.1({}), 127.0.0.1({})') XMITQ(OLD) {}", free_port(),
                       old.port, more);
  }
  void define(std::string_view more) { ASSERT_THAT(gateway.mqsc(definition(more)), HasSubstr("Link created")); }
  static void put(Node& node, const wire::Od& od, const std::string& text) {
    must(node.connection().put1(od, {.next = {"MQSTR"}, .persistence = mqper_persistent}, text, 0));
  }
  void send(const std::string& queue, const std::string& text) {
    put(gateway, {.object_name = queue, .object_q_mgr_name = "OLD"}, text);
  }
  static client::Message next(Node& node, const std::string& queue) {
    const client::Queue opened =
        must(node.connection().open_queue({.object_name = queue}, wire::open_options::input_shared));
    return must(node.connection().get(opened, {.options = wire::get_options::wait, .wait_interval_ms = 60'000}));
  }
  static codec::Reason cause_of(const client::Message& dead) {
    return std::get<codec::Dlh>(codec::read_chain(dead.payload()).links.at(0).header).cause;
  }

  const ScratchFolder keys;
  Node old{"OLD",
           "ALTER QMGR PSMODE(COMPAT)\nDEFINE QLOCAL(PSGATE.LINK.SYNC)\nDEFINE QLOCAL(REPLIES)\nDEFINE QLOCAL(SMALL) "
           "MAXDEPTH(2)",
           {}};
  Node gateway{"NEW", "DEFINE QLOCAL(OLD) USAGE(XMITQ) MAXDEPTH(999999)", {"--body-memory", "64KiB"}};
};

TEST_F(Link, AnApplicationOnTheOldQueueManagerUsesTheNewBrokerWhileEachIsKilled) {
  constexpr std::size_t per_unit = 20;
  const std::size_t kills = size_from("PSGATE_KILLS", 10);
  define("INQUEUES(SYSTEM.BROKER.CONTROL.QUEUE, SYSTEM.BROKER.DEFAULT.STREAM) BATCHSZ(7)");
  const auto command = [&](const std::string& queue, const std::string& pairs, const std::string& body, codec::Md md) {
    codec::Rfh rfh{.name_value_string = pairs};
    rfh.next = {"MQSTR"};
    const codec::Bytes header = must(codec::write_header(rfh, {}));
    md.next = {"MQHRF"};
    md.persistence = mqper_persistent;
    must(old.connection().put1(queue, md, header + body, wire::put_options::syncpoint));
  };
  command("SYSTEM.BROKER.CONTROL.QUEUE", "MQPSCommand RegSub MQPSTopic Prices/* MQPSQName INBOX", "",
          {.msg_type = codec::msg_types::request, .reply_to_q = "REPLIES"});
  must(old.connection().commit());
  ASSERT_THAT(next(old, "REPLIES").data, HasSubstr("MQPSCompCode 0"));

  Texts sent;
  std::mt19937 dice(1);
  for (std::size_t round = 0; round < kills; ++round) {
    for (std::size_t count = 0; count < 5 * per_unit; ++count) {
      sent.push_back(fmt::format("<{}>{}", sent.size(), std::string(count == 30 ? 200'000 : count, 'x')));
      command("SYSTEM.BROKER.DEFAULT.STREAM", "MQPSCommand Publish MQPSTopic Prices/a", sent.back(), {});
    }
    must(old.connection().commit());
    // With some of them back, and the rest on their way in either direction.
    const std::size_t arrived = sent.size() - dice() % (3 * per_unit) - 2 * per_unit + 1;
    old.await(fmt::format("DISPLAY QLOCAL(INBOX) WHERE(CURDEPTH GE {})", arrived), "CURDEPTH(");
    Node& victim = round % 2 == 0 ? gateway : old;
    victim.kill();
    victim.start();
  }
  Texts got = old.take(sent.size());
  for (std::string& text : got) text.erase(0, text.rfind('<'));
  EXPECT_TRUE(got == sent) << got.size() << " of " << sent.size();
  gateway.await("DISPLAY LINKSTATUS(*) WHERE(BACKLOG GT 0)", "QUEUE(", false);
  EXPECT_THAT(old.take(0), testing::IsEmpty());
  EXPECT_THAT(gateway.take(0, dead_letters), testing::IsEmpty());
}

TEST_F(Link, KeepsTheWholeDescriptorBothWays) {
  gateway.mqsc("DEFINE QREMOTE(REPLIES) RNAME(INBOX) RQMNAME(OLD)");
  define("INQUEUES(REPLIES)");
  const codec::Md md{.report = codec::report_options::pass_msg_id,
                     .msg_type = 70'000,
                     .feedback = 70'001,
                     .next = {"MINE", {273, 500}},
                     .priority = 7,
                     .persistence = mqper_persistent,
                     .msg_id = {1},
                     .correl_id = {2},
                     .reply_to_q = "R",
                     .reply_to_q_mgr = "FAR",
                     .identity = {"ann", {3}, "identity"},
                     .put = {28, "payroll", "19991231", "23595999"},
                     .appl_origin_data = "orig",
                     .grouping = {.group_id = {4}, .msg_seq_number = 5, .msg_flags = codec::msg_flags::in_group}};
  for (const char* queue : {"INBOX", "REPLIES"}) {
    must(old.connection().put1(queue, md, "\xC1", wire::common_options::set_all_context));
  }
  const client::Message direct = next(old, "INBOX"), there_and_back = next(old, "INBOX");
  EXPECT_EQ(must(codec::write(there_and_back.md, {})), must(codec::write(direct.md, {})));
  EXPECT_EQ(there_and_back.data, "\xC1");
}

TEST_F(Link, DeadLettersWhatCannotBeDeliveredAndWaitsForAFullQueue) {
  send("NOWHERE", "lost");
  put(gateway, {.object_name = "OLD"}, "with no header");
  for (const char* text : {"1", "2", "3", "4"}) send("SMALL", text);
  define("");
  gateway.await(status, "MQRC_Q_FULL");
  for (const char* text : {"1", "2", "3", "4"}) EXPECT_EQ(next(old, "SMALL").data, text);
  EXPECT_EQ(cause_of(next(gateway, dead_letters)), codec::Reason::xqh_error);
  const client::Message dead = next(gateway, dead_letters);
  EXPECT_EQ(cause_of(dead), codec::Reason::unknown_object_name);
  EXPECT_EQ(codec::read_chain(dead.payload()).body.data, "lost");
}

TEST_F(Link, InboundMessagesHaveTheAuthorityOfItsUser) {
  gateway.mqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) MCAUSER('mqm')");
  gateway.mqsc("DEFINE USER('admin') GROUPS('mqm')");
  define("INQUEUES(INBOX) MCAUSER('legacy')");
  put(old, {.object_name = "INBOX"}, "refused");
  EXPECT_EQ(cause_of(next(gateway, dead_letters)), codec::Reason::not_authorized);
  gateway.mqsc("SET AUTHREC PROFILE(INBOX) OBJTYPE(QUEUE) PRINCIPAL('legacy') AUTHADD(PUT)");
  put(old, {.object_name = "INBOX"}, "allowed");
  EXPECT_EQ(gateway.take(1), Texts{"allowed"});
}

TEST_F(Link, DeadLettersAMessageWhoseInnerDescriptorIsInvalid) {
  const codec::Xqh xqh{.remote_q_name = "INBOX",
                       .remote_q_mgr_name = "OLD",
                       .md = {.version = 1, .priority = -5, .persistence = mqper_persistent}};
  must(gateway.connection().put1("OLD", {.next = {"MQXMIT"}, .persistence = mqper_persistent},
                                 must(codec::write_header(xqh, {}))));
  send("INBOX", "behind it");
  define("");
  EXPECT_EQ(old.take(1), Texts{"behind it"});
  gateway.kill();
  gateway.start();
  EXPECT_EQ(cause_of(next(gateway, dead_letters)), codec::Reason::priority_error);
}

TEST_F(Link, ADeadLetterReportsWithTheAuthorityOfItsSender) {
  gateway.mqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) MCAUSER('mqm')");
  gateway.mqsc("DEFINE CHANNEL(APPS) CHLTYPE(SVRCONN) MCAUSER('ann')");
  gateway.mqsc("DEFINE USER('admin') GROUPS('mqm')");
  gateway.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT)");
  gateway.mqsc("SET AUTHREC PROFILE(OLD) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)");
  define("");
  const auto ann =
      must(client::Connection::open(must(client::connect_tcp({"127.0.0.1", gateway.port})), {.channel = "APPS"}));
  const codec::Md md{.report = codec::report_options::expiration, .expiry = 30, .reply_to_q = "INBOX"};
  must(ann->put1({.object_name = "NOWHERE", .object_q_mgr_name = "OLD"}, md, "text", 0));
  const auto queue = must(gateway.connection().open_queue({.object_name = dead_letters}, wire::open_options::browse));
  const wire::Gmo gmo{.options = wire::get_options::browse_next | wire::get_options::wait, .wait_interval_ms = 60'000};
  client::Message message;
  do message = must(gateway.connection().get(queue, gmo));
  while (message.md.msg_type != codec::msg_types::report);
  EXPECT_EQ(cause_of(message), codec::Reason::not_authorized);
  EXPECT_THAT(gateway.take(0), testing::IsEmpty());
}

TEST_F(Link, StopsRatherThanGuessWhenItsSyncRecordIsGone) {
  old.mqsc("ALTER QLOCAL(INBOX) PUT(DISABLED)");
  send("INBOX", "in doubt");
  define("");
  gateway.await(status, "MQRC_PUT_INHIBITED");
  gateway.mqsc("ALTER LINK(OLD) ENABLED(NO)");
  EXPECT_THAT(gateway.mqsc(status), Shows("STATUS(STOPPED) CURMSGS(1)"));
  EXPECT_EQ(old.take(1, "PSGATE.LINK.SYNC").size(), 1U);
  old.mqsc("ALTER QLOCAL(INBOX) PUT(ENABLED)");
  gateway.mqsc("ALTER LINK(OLD) ENABLED(YES)");
  gateway.await(status, "STATUS(INDOUBT)");
  EXPECT_THAT(old.take(0), testing::IsEmpty());
  EXPECT_THAT(gateway.mqsc("RESOLVE LINK(OLD) ACTION(BACKOUT)"), HasSubstr("accepted"));
  EXPECT_EQ(old.take(1), Texts{"in doubt"});
}

class LinkedTopics : public Link {
 protected:
  LinkedTopics() {
    for (Node* node : {&old, &gateway}) node->mqsc("DEFINE SUB(ALL) TOPICSTR('#') DEST(INBOX)");
    old.mqsc("DEFINE QLOCAL(PSGATE.LINK.TOPICS) MAXDEPTH(999999)");
  }
  void share(std::string_view topics) {
    gateway.mqsc(definition(fmt::format("BATCHSZ(7) TOPICS({})", topics)));
    gateway.await("DISPLAY LINKSTATUS(*) WHERE(STATUS NE RUNNING)", "QUEUE(", false);
  }
  // Empty if there is none.
  static std::string retained(Node& node, const std::string& topic) {
    using namespace wire::sub_options;
    client::Connection& connection = node.connection();
    const auto made = must(connection.subscribe({.options = create | managed, .object_string = {topic}}));
    const auto got = connection.get(made.queue, {.options = wire::get_options::no_properties});
    must(connection.close({made.handle}));
    must(connection.close(made.queue));
    return got ? got->data : "";
  }
  static void await_retained(Node& node, const std::string& topic, const std::string& text) {
    node.process().await("retain " + text, Process::usual_patience, [&] { return retained(node, topic) == text; });
  }
  static Texts starting(const Texts& texts, std::string_view start) {
    Texts found;
    std::ranges::copy_if(texts, std::back_inserter(found),
                         [&](const std::string& text) { return text.starts_with(start); });
    return found;
  }
};

TEST_F(LinkedTopics, CrossOnceInOrderWithNoEchoWhileEachIsKilled) {
  share("'Prices/#', 'Prices/+'");
  Texts from_old, from_new;
  const std::size_t kills = size_from("PSGATE_KILLS", 4);
  for (std::size_t round = 0; round < kills; ++round) {
    for (int count = 0; count < 40; ++count) {
      old.publish("Prices/a", from_old.emplace_back(fmt::format("old {}", from_old.size())),
                  wire::put_options::syncpoint);
      gateway.publish("Prices/a", from_new.emplace_back(fmt::format("new {}", from_new.size())),
                      wire::put_options::syncpoint);
    }
    for (Node* node : {&old, &gateway}) must(node->connection().commit());
    Node& victim = round % 2 == 0 ? gateway : old;
    victim.await(fmt::format("DISPLAY QLOCAL(INBOX) WHERE(CURDEPTH GT {})", 2 * from_old.size() - 40), "CURDEPTH(");
    victim.kill();
    victim.start();
  }
  gateway.publish("Wages/a", "not shared");
  gateway.publish("Prices/a", "not for others", wire::put_options::scope_q_mgr);
  // An echo of anything would come before the second of these.
  const std::size_t each = 2 * from_old.size();
  gateway.publish("Prices/end", "there");
  const Texts at_old = old.take(each + 1);
  old.publish("Prices/end", "back");
  const Texts at_new = gateway.take(each + 4);
  for (const Texts* got : {&at_old, &at_new}) {
    EXPECT_EQ(starting(*got, "old"), from_old);
    EXPECT_EQ(starting(*got, "new"), from_new);
  }
  EXPECT_EQ(at_old.size(), each + 1);
  EXPECT_EQ(at_new.size(), each + 4);
  gateway.publish("Prices/end", "again");
  EXPECT_EQ(old.take(2), (Texts{"back", "again"}));
}

TEST_F(LinkedTopics, KeepTheirPropertiesAndWhatIsRetained) {
  constexpr std::int32_t retain = wire::put_options::retain;
  old.publish("R/old", "before, there", retain);
  old.publish("R/both", "theirs", retain);
  gateway.publish("R/both", "ours", retain);
  gateway.publish("R/new", "before, here", retain);
  gateway.publish("R/own", "private", retain | wire::put_options::scope_q_mgr);
  share("'R/#'");
  await_retained(gateway, "R/old", "before, there");
  await_retained(gateway, "R/both", "theirs");
  await_retained(old, "R/new", "before, here");
  old.publish("R/new", "later, there", retain);
  gateway.publish("R/old", "later, here", retain);
  gateway.publish("R/old", "passing");
  await_retained(gateway, "R/new", "later, there");
  EXPECT_EQ(old.take(6).size(), 6U);
  EXPECT_EQ(gateway.take(6).size(), 6U);
  EXPECT_EQ(retained(old, "R/old"), "later, here");
  EXPECT_EQ(retained(old, "R/own"), "");
  gateway.kill();
  old.kill();
  gateway.start();
  EXPECT_EQ(retained(gateway, "R/new"), "later, there");
  old.start();

  const auto message = must(codec::prepend_folders(std::array{codec::FolderText{"<usr><colour>red</colour></usr>"}}, {},
                                                   codec::Spliced::of({{"MQSTR"}, "text"})));
  for (auto [from, to] : {std::pair(&old, &gateway), std::pair(&gateway, &old)}) {
    to->mqsc("DEFINE QLOCAL(RED)");
    to->mqsc("DEFINE SUB(RED) TOPICSTR('R/p') DEST(RED) DESTCORL(0) SELECTOR('(colour = ''red'')')");
    const codec::Md md{
        .next = message.label, .priority = 7, .correl_id = {from == &old ? std::uint8_t{1} : std::uint8_t{2}}};
    must(from->connection().put(must(from->connection().open_topic("R/p")), md, message.joined()));
    const client::Message got = next(*to, "RED");
    EXPECT_EQ(got.md.correl_id, md.correl_id);
    EXPECT_EQ(got.md.priority, 7);
    EXPECT_THAT(got.data, testing::EndsWith("text"));
  }
}

TEST_F(LinkedTopics, ThatAreNoLongerWantedLoseTheirSubscriptions) {
  share("'A', 'B'");
  EXPECT_THAT(gateway.mqsc("DUMP QMGR"), testing::Not(HasSubstr("SUB('SYSTEM.LINK")));
  share("'B'");
  old.await("DISPLAY SUB(*)", "PSGATE.LINK.TOPICS A", false);
  EXPECT_THAT(old.mqsc("DISPLAY SUB(*)"), HasSubstr("PSGATE.LINK.TOPICS B"));
  EXPECT_THAT(gateway.mqsc("DISPLAY SUB(*)"), testing::Not(HasSubstr("SYSTEM.LINK.OLD A")));
  gateway.mqsc("DELETE LINK(OLD)");
  gateway.await("DISPLAY SUB(*)", "SYSTEM.LINK", false);
}

TEST_F(Link, DeregistersASubscriberWhoseTemporaryQueueHasGone) {
  define("INQUEUES(SYSTEM.BROKER.CONTROL.QUEUE)");
  const client::Queue temporary = must(old.connection().open_queue(
      {.object_name = "SYSTEM.DEFAULT.MODEL.QUEUE", .dynamic_q_name = "APP.*"}, wire::open_options::input_shared));
  for (const std::string& queue : {temporary.name, std::string("MISSPELT")}) {
    const codec::Rfh rfh{.name_value_string = "MQPSCommand RegSub MQPSTopic a MQPSQName " + queue};
    must(old.connection().put1("SYSTEM.BROKER.CONTROL.QUEUE",
                               {.msg_type = codec::msg_types::request, .next = {"MQHRF"}, .reply_to_q = "REPLIES"},
                               must(codec::write_header(rfh, {}))));
    ASSERT_THAT(old.take(1, "REPLIES").at(0), HasSubstr("MQPSCompCode 0"));
  }
  const client::Queue topic = must(gateway.connection().open_topic("a"));
  must(gateway.connection().put(topic, {}, "first"));
  must(old.connection().get(temporary, {.options = wire::get_options::wait, .wait_interval_ms = 60'000}));
  must(old.connection().close(temporary));
  for (int count = 0; count < 3; ++count) must(gateway.connection().put(topic, {}, "later"));
  gateway.await("DISPLAY SUB(*) DEST", temporary.name, false);
  gateway.await("DISPLAY LINKSTATUS(*) WHERE(BACKLOG GT 0)", "QUEUE(", false);
  EXPECT_THAT(gateway.take(4, dead_letters), testing::AllOf(testing::SizeIs(4), testing::Each(HasSubstr("MISSPELT"))));
  EXPECT_THAT(gateway.mqsc("DISPLAY SUB(*) DEST"), Shows("DEST(MISSPELT)"));
}

TEST_F(Link, JoinsTwoOfOneNameButNotAGatewayToItself) {
  Node namesake("OLD",
                "DEFINE QLOCAL(FORMER) USAGE(XMITQ)\nDEFINE QLOCAL(REPLIES)\n"
                "DEFINE QREMOTE(BACK) RNAME(INBOX) RQMNAME(OLD) XMITQ(FORMER)",
                {});
  namesake.mqsc(fmt::format("DEFINE LINK(L) CONNAME('127.0.0.1({})') INQUEUES(REPLIES) XMITQ(FORMER)", namesake.port));
  namesake.await(status, "this gateway itself");
  namesake.mqsc(fmt::format("ALTER LINK(L) CONNAME('127.0.0.1({})')", old.port));
  put(old, {.object_name = "REPLIES"}, "moved");
  put(namesake, {.object_name = "INBOX", .object_q_mgr_name = "OLD"}, "stays");
  put(namesake, {.object_name = "INBOX", .object_q_mgr_name = "FORMER"}, "by the queue's name");
  put(namesake, {.object_name = "BACK"}, "by a definition");
  EXPECT_EQ(namesake.take(1, "REPLIES"), Texts{"moved"});
  EXPECT_EQ(old.take(2), (Texts{"by the queue's name", "by a definition"}));
  EXPECT_EQ(namesake.take(0), Texts{"stays"});
}

TEST_F(Link, UsesTlsAndAPasswordAndSaysWhatIsWrong) {
  const std::string at = keys.path.string();
  shell("tests/support/make_certificates " + at);
  Node secure("SECURE",
              R"(DEFINE QLOCAL(PSGATE.LINK.SYNC); ALTER CHANNEL(SYSTEM.DEF.SVRCONN) MCAUSER('link')
      DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL) MCAUSER('')
      DEFINE USER('link') GROUPS('mqm') )" +
                  fmt::format("PWHASH('{}')", psgate::gateway::passwords::hash("open sesame")),
              {"--tls-cert", at + "/server.pem"});
  gateway.mqsc(fmt::format(
      "DEFINE LINK(S) CONNAME('127.0.0.1:{}') CHANNEL(TLS) INQUEUES(INBOX) USERID('link') PWFILE('{}/password')",
      secure.port, at));
  gateway.await(status, "cannot read PWFILE");
  std::ofstream(keys.path / "password") << "wrong";
  gateway.await(status, "requires TLS");
  gateway.mqsc(fmt::format("ALTER LINK(S) TLSCA('{}/ca.crt')", at));
  gateway.await(status, "MQRC_NOT_AUTHORIZED");
  std::ofstream(keys.path / "password") << "\xEF\xBB\xBFopen sesame\r\n";
  put(secure, {.object_name = "INBOX"}, "in private");
  EXPECT_EQ(gateway.take(1), Texts{"in private"});
  EXPECT_THAT(gateway.mqsc("DUMP QMGR"), HasSubstr("DEFINE LINK('S')"));
}

}  // namespace
}  // namespace psgate::tests
