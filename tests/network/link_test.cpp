// Links, gateway to gateway. OLD stands in for the queue manager that is being left.
#include <fstream>
#include <random>

#include "codec/chain.hpp"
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
