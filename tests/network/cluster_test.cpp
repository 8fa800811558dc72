// Gateways that share topics. The slides are those of IBM Japan's V7 workshop on publish/subscribe.
#include "gateway/client/pubsub_client.hpp"
#include "tests/gateway/shows.hpp"
#include "tests/network/nats_server.hpp"

namespace psgate::tests {
namespace {

using gateway::Shows;
using testing::HasSubstr;
using wire::put_options::retain;

TEST_F(Network, Slide79AHierarchyCarriesOneCopyToEachWhoSubscribes) {
  Node &first = gateway("BR1", subscribing("/a") + subscribing("/+")),
       &second = gateway("BR2", "ALTER QMGR PARENT(BR1)\n" + subscribing("/a"));
  Node &third = gateway("BR3", "ALTER QMGR PARENT(BR1)"), &fourth = gateway("BR4", "ALTER QMGR PARENT(BR3)");
  settle();
  EXPECT_THAT(third.mqsc("DISPLAY PUBSUB TYPE(PARENT)"), Shows("QMNAME(BR1) STATUS(ACTIVE)"));
  EXPECT_THAT(third.mqsc("DISPLAY PUBSUB TYPE(CHILD)"), Shows("QMNAME(BR4) STATUS(ACTIVE)"));
  fourth.publish("/a", "once for each");
  EXPECT_EQ(first.take(2), Texts(2, "once for each"));
  EXPECT_EQ(second.take(1), Texts{"once for each"});
  EXPECT_THAT(second.mqsc("DISPLAY PUBSUB FILTERS"), HasSubstr("batch.%.a.%%"));
  second.mqsc("DELETE SUB('/a')");
  second.await("DISPLAY PUBSUB FILTERS", "batch.%.a.%%", false);
  second.mqsc("DEFINE TOPIC(A) TOPICSTR('/a') PROXYSUB(FORCE)");
  second.await("DISPLAY PUBSUB FILTERS", "batch.%.a.>");
}

TEST_F(Network, Slide81EitherTheObjectOrTheApplicationCanNarrowTheScope) {
  Node& parent = gateway("PARENT", "DEFINE TOPIC(KEPT) TOPICSTR('t/kept') PUBSCOPE(QMGR)\n" + subscribing("t/#"));
  Node& child = gateway("CHILD", "ALTER QMGR PARENT(PARENT)\nDEFINE TOPIC(DEAF) TOPICSTR('t/deaf') SUBSCOPE(QMGR)\n" +
                                     subscribing("t/#", "SUBSCOPE(QMGR)") + subscribing("t/deaf") + subscribing("t/+"));
  settle();
  parent.publish("t/kept", "by PUBSCOPE");
  parent.publish("t/a", "by option", wire::put_options::scope_q_mgr);
  const codec::Spliced command =
      must(codec::encode_command({.command = {.topics = {"t/a"}, .reg_options = codec::reg_options::local}}, {}));
  must(parent.connection().put1("SYSTEM.BROKER.DEFAULT.STREAM", {.next = command.label}, command.joined()));
  parent.publish("t/deaf", "heard once");
  EXPECT_EQ(child.take(1), Texts{"heard once"});
  child.publish("t/deaf", "local");
  EXPECT_EQ(child.take(0).size(), 3U);
  EXPECT_EQ(parent.take(5).size(), 5U);
}

TEST_F(Network, Slide84AClusterTopicReachesEveryMemberWithItsAttributes) {
  gateway("CLQM6", "DEFINE TOPIC(TPC.A) TOPICSTR('/a/b') CLUSTER(CLUS_A) DURSUB(NO)");
  const std::string joins = "ALTER QMGR CLUSTERS(CLUS_A)\n";
  Node &first = gateway("CLQM1", joins + subscribing("/a/#")), &third = gateway("CLQM3", joins),
       &fifth = gateway("CLQM5", joins);
  Node& outsider = gateway("OUTSIDER", "ALTER QMGR CLUSTERS(OTHER)\n" + subscribing("#"));
  settle();
  EXPECT_THAT(fifth.mqsc("DISPLAY TCLUSTER(*) ALL"),
              Shows("TOPIC(TPC.A) TYPE(CLUSTER) TOPICSTR(/a/b) CLUSTER(CLUS_A) CLUSQMGR(CLQM6)"));
  EXPECT_THAT(outsider.mqsc("DISPLAY TOPIC(*) TYPE(CLUSTER)"), HasSubstr("no cluster topic"));
  EXPECT_THAT(fifth.mqsc("DEFINE SUB(S) TOPICOBJ(TPC.A) DEST(INBOX)"), HasSubstr("DURSUB(NO)"));
  const client::Queue inbox =
      must(fifth.connection().open_queue({.object_name = "INBOX"}, wire::open_options::inquire));
  must(fifth.connection().subscribe({.options = wire::sub_options::create, .object_name = "TPC.A"}, inbox));
  third.publish("/a/c", "not shared");
  third.publish("/a/b", "shared");
  EXPECT_EQ(std::pair(first.take(1), fifth.take(1)), std::pair(Texts{"shared"}, Texts{"shared"}));
  EXPECT_EQ(outsider.take(0), Texts{});

  third.mqsc("DEFINE TOPIC(TPC.A) TOPICSTR('/elsewhere') CLUSTER(CLUS_A)");
  fifth.await("DISPLAY TCLUSTER(TPC.A)", "CLSTATE(INVALID)");
  fifth.process().await_log("topic TPC.A of CLQM3 conflicts with the older topic TPC.A of CLQM6");
}

TEST_F(Network, Slide87ClustersJoinedByAHierarchyGiveEachOneCopy) {
  const auto hosting = [](const char* cluster) {
    return fmt::format("DEFINE TOPIC({0}) TOPICSTR('t') CLUSTER({0})\n", cluster);
  };
  gateway("B1", hosting("KANTO") + subscribing("t"));
  gateway("B2", "ALTER QMGR CLUSTERS(KANTO)\n" + subscribing("t"));
  gateway("A1", hosting("KANSAI") + "ALTER QMGR PARENT(B1)\n" + subscribing("t"));
  gateway("A2", "ALTER QMGR CLUSTERS(KANSAI)\n" + subscribing("t"));
  gateway("C1", hosting("TOHOKU") + "ALTER QMGR PARENT(B2)\n" + subscribing("t"));
  gateway("C2", "ALTER QMGR CLUSTERS(TOHOKU) PARENT(A2)\n" + subscribing("t"));  // Which closes a loop.
  settle();
  for (Node& publisher : nodes) {
    publisher.publish("t", publisher.name);
    for (Node& node : nodes) EXPECT_EQ(node.take(1), Texts{publisher.name}) << node.name;
  }
}

TEST_F(Network, RetainedPublicationsAndTheirDeletionAreSharedWithLateComersToo) {
  Node &host = gateway("HOST", hosting_prices), &early = gateway("EARLY", in_demo);
  settle();
  host.publish("Prices/Private", "secret", retain | wire::put_options::scope_q_mgr);
  host.publish("Prices/Apple", "1.20", retain);
  early.await("DISPLAY TPSTATUS('Prices/Apple')", "RETAINED(YES)");
  Node& late = gateway("LATE", in_demo + subscribing("Prices/#"));
  EXPECT_EQ(late.take(1), Texts{"1.20"});
  early.mqsc(subscribing("Prices/#"));
  EXPECT_EQ(early.take(0), Texts{"1.20"});
  settle();
  late.mqsc("CLEAR TOPICSTR('Prices/Apple') SCOPE(GLOBAL)");
  for (Node& node : nodes) node.await("DISPLAY TPSTATUS('Prices/Apple')", "RETAINED(YES)", false);
}

TEST_F(Network, ALongMessageAndItsHeadersArriveAsTheyWouldLocally) {
  const std::string wants = subscribing("Prices/#", "PSPROP(COMPAT) DESTCORL(01)");
  Node &host = gateway("HOST", hosting_prices + wants), &other = gateway("OTHER", in_demo + wants);
  settle();
  std::string body;
  while (body.size() < 3'500'000) body += std::to_string(body.size());
  const codec::Spliced command =
      must(codec::encode_command({.dialect = codec::Dialect::rfh1,
                                  .command = {.topics = {"Prices/果物"},
                                              .pub_options = codec::pub_options::no_registration,
                                              .user_pairs = {{"own", "pair "}}},
                                  .body = {{"MYFORMAT", {546, 939}}, body}},
                                 {546, 939}));
  must(host.connection().put1("SYSTEM.BROKER.DEFAULT.STREAM",
                              {.next = command.label, .priority = 7, .persistence = mqper_persistent},
                              command.joined()));
  const auto first_on = [](Node& node) {
    const client::Queue inbox =
        must(node.connection().open_queue({.object_name = "INBOX"}, wire::open_options::input_shared));
    const client::Message got =
        must(node.connection().get(inbox, {.options = wire::get_options::wait, .wait_interval_ms = 60'000}));
    return std::tuple(got.md.next, got.md.priority, got.md.persistence, got.data);
  };
  EXPECT_TRUE(first_on(host) == first_on(other));
}

TEST_F(Network, WithNatsDownLocalWorkGoesOnUntilTheOutboxIsFull) {
  Node &host = gateway("HOST", hosting_prices + subscribing("#")),
       &other = gateway("OTHER", in_demo + subscribing("Prices/#"));
  settle();
  servers.front().kill();
  host.kill();
  other.kill();
  host.start();
  host.mqsc("ALTER QLOCAL(SYSTEM.NATS.OUTBOX) MAXDEPTH(2)");
  host.publish("Prices/a", "1");
  host.publish("Prices/a", "2");
  EXPECT_THAT([&] { host.publish("Prices/a", "3"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr(describe(codec::Reason::publication_failure))));
  host.publish("Local", "4");
  EXPECT_EQ(host.take(0), (Texts{"1", "2", "4"}));
  EXPECT_THAT(host.mqsc("DISPLAY PUBSUB"), Shows("NATS(RETRYING) OUTBOX(2)"));
  servers.front().start();
  host.await("DISPLAY PUBSUB", "OUTBOX(0)");
  other.start();
  EXPECT_EQ(other.take(2), (Texts{"1", "2"}));
}

TEST_F(Network, AFullSubscriberOrAbsentGatewayPushesBackAndLosesNothing) {
  Node& host = gateway("HOST", hosting_prices, {"--nats-stream-size", "1MiB"});
  settle();
  Node& slow = gateway("SLOW", in_demo + subscribing("Prices/#") + "ALTER QLOCAL(INBOX) MAXDEPTH(1)");
  Node& gone = gateway("GONE", in_demo);
  gateway("UNINTERESTED", in_demo);
  settle();
  gone.kill();
  Texts sent;
  for (char letter = 'a'; letter < 'k'; ++letter) host.publish("Prices/a", sent.emplace_back(300'000, letter));
  host.await("DISPLAY PUBSUB", "maximum bytes exceeded");
  slow.await("DISPLAY PUBSUB", "MAXDEPTH(1)");
  slow.mqsc("ALTER QLOCAL(INBOX) MAXDEPTH(100)");
  EXPECT_THAT(host.mqsc("RESET CLUSTER(DEMO) QMNAME(GONE) ACTION(FORCEREMOVE)"), HasSubstr("AMQ8559"));
  EXPECT_TRUE(slow.take(sent.size()) == sent);
  host.await("DISPLAY PUBSUB", "maximum bytes exceeded", false);
  gone.start();
  gone.process().await_log("before this gateway read them");
}

TEST_F(Network, ASecondGatewayOfOneNameIsKeptOutUntilTheFirstIsRemoved) {
  Node& first = gateway("TWIN", in_demo);
  settle();
  first.kill();
  Node& second = gateway("TWIN", in_demo);
  second.await("DISPLAY PUBSUB", "FORCEREMOVE");
  second.mqsc("RESET CLUSTER(DEMO) QMNAME(TWIN) ACTION(FORCEREMOVE)");
  second.await("DISPLAY PUBSUB", "NATS(JOINED)");
}

TEST_F(Network, UsesTlsAndAPasswordAndNamesWhatIsWrong) {
  const ScratchFolder keys;
  const std::string at = keys.path.string();
  shell("tests/support/make_certificates " + at);
  const std::uint16_t port =
      servers
          .emplace_back(fmt::format(
              "tls {{ cert_file: '{0}/server.crt', key_file: '{0}/server.key', ca_file: '{0}/ca.crt', verify: true }}\n"
              "authorization {{ user: mq, password: secret }}",
              at))
          .port;
  const auto with = [&](const std::string& login, const std::string& authority) {
    return Texts{"--nats",      fmt::format("tls://{}:{}", login, port),
                 "--nats-ca",   at + authority,
                 "--nats-cert", at + "/carol.crt",
                 "--nats-key",  at + "/carol.key"};
  };
  gateway("GOOD", "", with("mq:secret@127.0.0.1", "/ca.crt")).await("DISPLAY PUBSUB", "NATS(JOINED)");
  gateway("PASSWORD", "", with("mq:wrong@127.0.0.1", "/ca.crt")).await("DISPLAY PUBSUB", "Authorization Violation");
  gateway("AUTHORITY", "", with("mq:secret@127.0.0.1", "/stranger.crt")).await("DISPLAY PUBSUB", "--nats-ca");
  gateway("HOST", "", with("mq:secret@localhost", "/ca.crt")).await("DISPLAY PUBSUB", "hostname mismatch");
  EXPECT_THAT(nodes.front().process().log(), testing::Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace psgate::tests
