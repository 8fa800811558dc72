// Ordinary NATS and MQTT clients beside old applications.
#include <nats/nats.h>

#include "gateway/client/pubsub_client.hpp"
#include "tests/network/nats_server.hpp"

namespace psgate::tests {
namespace {

using testing::HasSubstr;
using Headers = std::map<std::string, std::string>;

class PlainClient {
 public:
  explicit PlainClient(const NatsServer& server) {
    EXPECT_EQ(natsConnection_ConnectTo(&connection_, server.url().c_str()), NATS_OK);
    EXPECT_EQ(natsConnection_SubscribeSync(&subscription_, connection_, "DEMO.Prices.Out.>"), NATS_OK);
    EXPECT_EQ(natsConnection_JetStream(&jet_stream_, connection_, nullptr), NATS_OK);
    EXPECT_EQ(natsConnection_Flush(connection_), NATS_OK);
  }
  PlainClient(const PlainClient&) = delete;
  PlainClient& operator=(const PlainClient&) = delete;
  ~PlainClient() {
    jsCtx_Destroy(jet_stream_);
    natsSubscription_Destroy(subscription_);
    natsConnection_Destroy(connection_);
  }

  void publish(const std::string& subject, const std::string& data, bool acknowledged, const Headers& headers = {}) {
    natsMsg* message = nullptr;
    natsMsg_Create(&message, subject.c_str(), nullptr, data.data(), static_cast<int>(data.size()));
    for (const auto& [name, value] : headers) natsMsgHeader_Set(message, name.c_str(), value.c_str());
    EXPECT_EQ(acknowledged ? js_PublishMsg(nullptr, jet_stream_, message, nullptr, nullptr)
                           : natsConnection_PublishMsg(connection_, message),
              NATS_OK);
    natsMsg_Destroy(message);
  }

  // The subject, the data, and then those headers.
  Texts next(const Texts& headers = {}) {
    natsMsg* message = nullptr;
    if (natsSubscription_NextMsg(&message, subscription_, 60'000) != NATS_OK) return {};
    Texts got{natsMsg_GetSubject(message),
              {natsMsg_GetData(message), static_cast<std::size_t>(natsMsg_GetDataLength(message))}};
    for (const std::string& name : headers) {
      const char* value = nullptr;
      got.emplace_back(natsMsgHeader_Get(message, name.c_str(), &value) == NATS_OK ? value : "(none)");
    }
    natsMsg_Destroy(message);
    return got;
  }

 private:
  natsConnection* connection_ = nullptr;
  natsSubscription* subscription_ = nullptr;
  jsCtx* jet_stream_ = nullptr;
};

client::PubSubClient mainframe_on(Node& node) {
  auto application = must(client::PubSubClient::open(node.connection(), {codec::Dialect::rfh1, 939}));
  must(application.subscribe("Prices/*"));
  return application;
}

TEST_F(Network, AnEbcdicApplicationAndANatsClientExchangeTextAndNothingEchoes) {
  Node& host = gateway("HOST", hosting_prices);
  settle();
  client::PubSubClient mainframe = mainframe_on(host);
  PlainClient modern(servers.front());
  must(mainframe.publish("Prices/Out/果物 1.0", "りんご 120円", {}));
  EXPECT_EQ(modern.next({"MQ-Format"}), (Texts{"DEMO.Prices.Out.果物%201%2E0", "りんご 120円", "MQSTR"}));
  modern.publish("DEMO.Prices.In%2E", "梨 95円", false);
  EXPECT_EQ(must(mainframe.receive(0)).text, "りんご 120円");
  const client::Publication got = must(mainframe.receive(60'000));
  EXPECT_EQ(std::tuple(got.topics, got.text, got.dialect),
            std::tuple(Texts{"Prices/In."}, "梨 95円", codec::Dialect::rfh1));
}

TEST_F(Network, PropertiesCorrelIdAndReplyAddressAreHeadersThatStayText) {
  Node& host = gateway(
      "HOST", hosting_prices + subscribing("Prices/In", "SELECTOR('colour = ''red'' AND trace_x2D_id IS NOT NULL')"));
  settle();
  PlainClient modern(servers.front());
  const codec::Spliced message = must(codec::prepend_folders(
      std::vector<codec::FolderText>{
          {"<usr><note> a&#13;&#10;Forged: 100% </note><Nats-Rollup>all</Nats-Rollup></usr>"},
          {"<jms><Cid>c</Cid></jms>"}},
      {}, {{"BINARY"}, {}, "\xFF\x01"}));
  must(host.connection().put(must(host.connection().open_topic("Prices/Out/a")),
                             {.next = message.label, .correl_id = {0xAB}, .reply_to_q = "INBOX"}, message.joined()));
  EXPECT_EQ(modern.next({"note", "Nats-Rollup", "%4Eats-Rollup", "jms.Cid", "MQ-CorrelId", "MQ-ReplyToQ",
                         "MQ-ReplyToQMgr", "MQ-Format"}),
            (Texts{"DEMO.Prices.Out.a", "\xFF\x01", "%20a%0D%0AForged: 100%25%20", "(none)", "all", "c",
                   "AB" + std::string(46, '0'), "INBOX", "HOST", "BINARY"}));
  modern.publish("DEMO.Prices.In", "green", true, {{"colour", "green"}, {"trace-id", "1"}});
  modern.publish("DEMO.Prices.In", "red", true, {{"colour", "red"}, {"trace-id", "</usr>"}});
  EXPECT_EQ(host.take(1), Texts{"red"});
}

TEST_F(Network, WhatJetStreamAcknowledgesIsPersistentAndHasOneUsersAuthority) {
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/#") + R"(
      DEFINE TOPIC(OPEN) TOPICSTR('Prices/Open'); ALTER CHANNEL(SYSTEM.DEF.SVRCONN) MCAUSER('admin')
      DEFINE USER('admin') GROUPS('mqm'); SET AUTHREC PROFILE(OPEN) OBJTYPE(TOPIC) PRINCIPAL('feeds') AUTHADD(PUB))",
                       {"--nats-user", "feeds"});
  settle();
  host.kill();
  PlainClient modern(servers.front());
  modern.publish("DEMO.Prices.Closed", "refused", true, {{"MQ-UserIdentifier", "admin"}});
  modern.publish("DEMO.Prices.Open", "while down", true);
  host.start();
  host.await("DISPLAY QLOCAL(INBOX)", "CURDEPTH(1)");
  host.kill();
  host.start();
  modern.publish("DEMO.Prices.Open", "after", true);
  EXPECT_EQ(host.take(2), (Texts{"while down", "after"}));
  EXPECT_THAT(host.take(0, "SYSTEM.DEAD.LETTER.QUEUE"), testing::ElementsAre(HasSubstr("refused")));
}

TEST_F(Network, MosquittoExchangesTextWithAnEbcdicApplication) {
  const std::string port = std::to_string(free_port());
  servers.emplace_back("mqtt { listen: 127.0.0.1:" + port + " }");
  Node& host = gateway("HOST", hosting_prices);
  settle();
  client::PubSubClient mainframe = mainframe_on(host);
  Process listener(
      "/usr/bin/stdbuf",
      {"-oL", "mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "DEMO/Prices/Out/#", "-v", "-d", "-C", "1"},
      host.folder.path / "mqtt");
  listener.await("subscribe", Process::usual_patience,
                 [&] { return listener.log().find("SUBACK") != std::string::npos; });
  shell("mosquitto_pub -h 127.0.0.1 -p " + port + " -q 1 -t DEMO/Prices/In -m '梨 95円'");
  EXPECT_EQ(must(mainframe.receive(60'000)).text, "梨 95円");
  must(mainframe.publish("Prices/Out/Apple", "りんご 120円", {}));
  EXPECT_EQ(listener.await_exit(), 0);
  EXPECT_THAT(listener.log(), HasSubstr("DEMO/Prices/Out/Apple りんご 120円"));
}

}  // namespace
}  // namespace psgate::tests
