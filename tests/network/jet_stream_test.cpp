// Streams that are full, limited or hold nonsense.
#include "gateway/nats/topology.hpp"
#include "tests/network/nats_server.hpp"
#include "tests/network/raw_nats.hpp"

namespace psgate::tests {
namespace {

using gateway::nats::Member;
using testing::HasSubstr;
using testing::Not;

class EachRelease : public Network, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Nats, EachRelease, testing::Values("oldest", "newest"),
                         [](const auto& test) { return test.param; });

// As an operator might, before any gateway has run.
void create_stream(const NatsServer& server, const std::string& settings) {
  RawNats(server.port)
      .request("$JS.API.STREAM.CREATE.PSGATE",
               R"({"name":"PSGATE","subjects":["psgate-bus.batch.>"],"discard":"new",)" + settings + "}");
}

TEST_P(EachRelease, AFullStreamOnThreeNodesLosesNothing) {
  start_cluster({.release = GetParam()});
  Node& host = gateway("HOST", hosting_prices, {"--nats-stream-size", "1MiB"});
  settle();
  Node& away = gateway("AWAY", in_demo + subscribing("Prices/#"));
  settle();
  away.kill();
  Texts sent;
  for (int number = 0; number < 300; ++number)
    host.publish("Prices/a", sent.emplace_back(fmt::format("{:<8000}", number)));
  host.process().await_log("maximum bytes exceeded");
  away.start();
  host.await("DISPLAY PUBSUB", "OUTBOX(0)");
  host.publish("Prices/a", sent.emplace_back("last"));
  Texts got;
  while (got.empty() || got.back() != "last") {
    const Texts more = away.take(1);
    ASSERT_FALSE(more.empty());
    got.insert(got.end(), more.begin(), more.end());
  }
  EXPECT_EQ(got.size(), sent.size());
  EXPECT_TRUE(got == sent);
}

TEST_F(Network, OnlyAnAnswerThatProvesStorageEmptiesTheOutbox) {
  Node& host = gateway("HOST", hosting_prices);
  gateway("OTHER", in_demo).await("DISPLAY PUBSUB", "NATS(JOINED)");
  settle();
  nodes.back().kill();
  RawNats stranger(servers.front().port);
  stranger.request("$JS.API.STREAM.UPDATE.PSGATE", R"({"name":"PSGATE","subjects":["elsewhere"]})");
  stranger.subscribe("psgate-bus.batch.>");
  host.publish("Prices/a", "precious");
  for (const char* answer : {R"({"stream":"PSGATE","seq":0,"duplicate":true})", "{}", R"({"stream":"ELSE","seq":1})"})
    stranger.publish(stranger.next().reply, answer);
  EXPECT_THAT(stranger.next().payload, HasSubstr("precious"));
  EXPECT_THAT(host.mqsc("DISPLAY PUBSUB"), HasSubstr("OUTBOX(1)"));
}

TEST_P(EachRelease, PullsKeepWithinTheServersLimit) {
  servers.emplace_back("", NatsServer::Setup{GetParam(), "limits { max_request_batch: 3 }"});
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/#"));
  settle();
  RawNats modern(servers.front().port);
  Texts sent;
  for (int number = 0; number < 100; ++number)
    modern.publish("DEMO.Prices.a", sent.emplace_back(std::to_string(number)));
  EXPECT_EQ(host.take(sent.size()), sent);
  EXPECT_THAT(host.process().log(), Not(HasSubstr("went missing")));
}

TEST_P(EachRelease, ConsumersKeepWithinTheStreamsLimits) {
  create_stream(servers.emplace_back("", NatsServer::Setup{GetParam()}),
                R"("consumer_limits":{"inactive_threshold":10000000000,"max_ack_pending":1})");
  Node &host = gateway("HOST", hosting_prices), &other = gateway("OTHER", in_demo + subscribing("Prices/#"));
  settle();
  for (const char* text : {"1", "2", "3"}) host.publish("Prices/a", text);
  EXPECT_EQ(other.take(3), (Texts{"1", "2", "3"}));
}

TEST_F(Network, ARefusedPullIsReportedAndItsConsumerReplaced) {
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/#"));
  settle();
  RawNats editor(servers.front().port), spy(servers.front().port);
  spy.subscribe("$JS.API.CONSUMER.MSG.NEXT.PSGATE.*");
  spy.read_until("MSG $JS.API.CONSUMER.MSG.NEXT.PSGATE.");
  const std::string consumer = spy.read_until(" ");
  editor.request(
      "$JS.API.CONSUMER.CREATE.PSGATE." + consumer,
      fmt::format(
          R"({{"stream_name":"PSGATE","config":{{"name":"{}","deliver_policy":"by_start_sequence",)"
          R"("opt_start_seq":1,"ack_policy":"none","mem_storage":true,"num_replicas":1,"max_expires":1000000}}}})",
          consumer));
  host.process().await_log("Exceeded MaxRequestExpires");
  editor.request("DEMO.Prices.a", "after");
  EXPECT_EQ(host.take(1), Texts{"after"});
}

TEST_F(Network, AMessageThatIsLongerThanAPullDoesNotBlockTheStream) {
  RawNats modern(servers.emplace_back("max_payload: 16MB").port);
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/#"));
  settle();
  modern.request("psgate-bus.batch.%%", std::string(std::size_t{9} << 20, '\0'));
  modern.request("DEMO.Prices.a", "behind it");
  EXPECT_EQ(host.take(1), Texts{"behind it"});
}

Member hosting(std::string name, const std::function<void(broker::TopicDefinition&)>& change) {
  Member member{std::move(name), "id", "", {"DEMO"}};
  broker::TopicDefinition& topic = member.topics.emplace_back();
  topic.name = topic.topic_string = member.name;
  topic.cluster = "DEMO";
  change(topic);
  return member;
}

TEST_F(Network, AMemberRecordThatNoGatewayCouldHaveMadeIsIgnored) {
  Node& host = gateway("HOST", in_demo);
  settle();
  RawNats stranger(servers.front().port);
  const std::vector<Member> absurd{
      {"EMPTY_CLUSTERS", "id", "", Texts(500'000)},
      {"LONG_ID", std::string(100'000, 'x')},
      {"BAD_PARENT", "id", "no such name"},
      hosting("BAD_PRIORITY", [](auto& topic) { topic.default_priority = -5; }),
      hosting("BAD_DATE", [](auto& topic) { topic.altered = broker::WallTime(broker::Duration(INT64_MAX / 2)); }),
      hosting("LONG_TOPIC", [](auto& topic) { topic.topic_string.assign(11'000, 'x'); })};
  for (const Member& member : absurd) stranger.request("psgate-bus.member." + member.name + ".is", member.pack());
  stranger.request("psgate-bus.member.SOUND.is", hosting("SOUND", [](auto&) {}).pack());
  host.await("DISPLAY CLUSQMGR(*)", "SOUND");
  const std::string members = host.mqsc("DISPLAY CLUSQMGR(*)");
  for (const Member& member : absurd) {
    EXPECT_EQ(members.find(member.name), std::string::npos) << member.name;
    host.process().await_log("member " + member.name + ": its record is damaged");
  }
}

TEST_F(Network, MembersBeyondTheLimitAreIgnoredAndOnlyAFewAreReported) {
  Node& host = gateway("HOST", in_demo);
  settle();
  RawNats stranger(servers.front().port);
  for (int number = 1; number <= 1100; ++number) {
    const Member member{fmt::format("G{}", number), "id"};
    stranger.publish("psgate-bus.member." + member.name + ".is", member.pack());
  }
  stranger.request("psgate-bus.member.G1.is", "");
  stranger.request("psgate-bus.member.LAST.is", Member{"LAST", "id"}.pack());
  host.await("DISPLAY CLUSQMGR(LAST)", "CLUSQMGR(LAST)");
  EXPECT_THAT(host.mqsc("DISPLAY CLUSQMGR(G100*)"), testing::AllOf(HasSubstr("G1000"), Not(HasSubstr("G1001"))));
  host.process().await_log("member G1001: ");
  EXPECT_THAT(host.process().log(), Not(HasSubstr("member G1100: ")));
}

}  // namespace
}  // namespace psgate::tests
