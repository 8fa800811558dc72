// Ordinary NATS and MQTT clients beside old applications.
#include <nats/nats.h>

#include "gateway/client/pubsub_client.hpp"
#include "tests/network/nats_server.hpp"
#include "tests/network/raw_nats.hpp"

namespace psgate::tests {
namespace {

using testing::HasSubstr;
using HeaderMap = std::map<std::string, std::string>;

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

  void publish(const std::string& subject, const std::string& data, bool acknowledged, const HeaderMap& headers = {}) {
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

TEST_F(Network, AFilterReadsAPlainMessageAndOneThatItCannotJudgeIsDeadLettered) {
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/In", "SELECTOR('Body.price > 10')"));
  settle();
  PlainClient modern(servers.front());
  for (const char* body : {R"({"price": 9})", "<!DOCTYPE price><price>12</price>", R"({"price": 11})"})
    modern.publish("DEMO.Prices.In", body, true);
  EXPECT_EQ(host.take(1), Texts{R"({"price": 11})"});
  host.await("DISPLAY QLOCAL(SYSTEM.DEAD.LETTER.QUEUE) CURDEPTH", "CURDEPTH(1)");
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

// Of the next message on INBOX, whose subscription has PSPROP(RFH2).
std::string next_usr_folder(Node& node) {
  using namespace wire::get_options;
  const client::Queue inbox =
      must(node.connection().open_queue({.object_name = "INBOX"}, wire::open_options::input_shared));
  const std::string data =
      must(node.connection().get(inbox, {.options = wait | properties_force_rfh2, .wait_interval_ms = 60'000})).data;
  const std::size_t start = data.find("<usr>");
  return start == std::string::npos ? "" : data.substr(start + 5, data.find("</usr>") - start - 5);
}

TEST_F(Network, EveryHeaderBecomesAPropertyThoughItIsEmptyRepeatedOrLooksLikeAStatus) {
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/In", "PSPROP(RFH2)"));
  settle();
  RawNats modern(servers.front().port);
  const struct {
    const char *headers, *data, *properties;
  } cases[] = {
      {"NATS/1.0\r\nempty: \r\nnext: 1\r\nlast:\r\n", "x", "<empty></empty><next>1</next><last></last>"},
      {"NATS/1.0\r\ntag: b\r\ntag: a\r\n", "x", "<tag>b</tag><tag>a</tag>"},
      {"NATS/1.0\r\nStatus: shipped\r\nDescription: pears\r\n", "x",
       "<Status>shipped</Status><Description>pears</Description>"},
      {"NATS/1.0\r\nStatus: 503\r\n", "", "<Status>503</Status>"},
      {"NATS/1.0 408 Request Timeout\r\na: 1\r\n", "", "<a>1</a>"},
      {"nonsense\r\n: no name\r\nb: 2\r\n", "x", "<b>2</b>"},
  };
  for (const auto& one : cases) {
    modern.request("DEMO.Prices.In", one.data, one.headers);
    EXPECT_EQ(next_usr_folder(host), one.properties);
  }
}

TEST_F(Network, HeadersBeyondAThousandShareOneProperty) {
  Node& host = gateway("HOST", hosting_prices + subscribing("Prices/In", "PSPROP(RFH2)"));
  settle();
  std::string headers = "NATS/1.0\r\n";
  for (int number = 1; number <= 5000; ++number) headers += fmt::format("h{}:v\r\n", number);
  RawNats(servers.front().port).request("DEMO.Prices.In", "x", headers);
  const std::string folder = next_usr_folder(host);
  EXPECT_EQ(std::ranges::count(folder, '<'), 2 * 1001);
  EXPECT_NE(folder.find("</h1000><psgate_more_headers>h1001: v"), std::string::npos);
  EXPECT_TRUE(folder.ends_with("h5000: v</psgate_more_headers>"));
}

void publish_with(Node& node, const std::string& folder, const std::string& data) {
  const codec::Spliced message =
      must(codec::prepend_folders(std::vector<codec::FolderText>{{folder}}, {}, {{"MQSTR"}, {}, data}));
  must(node.connection().put(must(node.connection().open_topic("Prices/Out")), {.next = message.label},
                             message.joined()));
}

TEST_F(Network, EveryPropertyBecomesAHeaderThatNoClientTakesForAStatus) {
  Node& host = gateway("HOST", hosting_prices);
  settle();
  RawNats modern(servers.front().port);
  modern.subscribe("DEMO.Prices.Out");
  publish_with(host, "<usr><Status>503</Status><Description>pears</Description><e></e><t>b</t><t>a</t></usr>", "x");
  EXPECT_THAT(
      modern.next().payload,
      testing::AllOf(testing::StartsWith("NATS/1.0\r\n"),
                     testing::EndsWith("\r\nStatus: 503\r\nDescription: pears\r\ne: \r\nt: b\r\nt: a\r\n\r\nx")));
  publish_with(host, "<usr><Status>503</Status></usr>", "");
  EXPECT_THAT(modern.next().payload, testing::EndsWith("\r\n%53tatus: 503\r\n\r\n"));
}

TEST_F(Network, ALongGroupNameIsNotRepeatedBeyondWhatNatsCouldCarry) {
  Node& host = gateway("HOST", hosting_prices);
  settle();
  std::string values;
  for (int number = 0; number < 2000; ++number) values += "<v>1</v>";
  const std::size_t before = host.process().peak_resident_bytes();
  publish_with(host, fmt::format("<usr><{0}>{1}</{0}></usr>", std::string(100'000, 'g'), values), "x");
  host.process().await_log("to have a plain copy");
  EXPECT_LT(host.process().peak_resident_bytes() - before, std::size_t{100} << 20);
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
  listener.await_log("SUBACK");
  shell("mosquitto_pub -h 127.0.0.1 -p " + port + " -q 1 -t DEMO/Prices/In -m '梨 95円'");
  EXPECT_EQ(must(mainframe.receive(60'000)).text, "梨 95円");
  must(mainframe.publish("Prices/Out/Apple", "りんご 120円", {}));
  EXPECT_EQ(listener.await_exit(), 0);
  EXPECT_THAT(listener.log(), HasSubstr("DEMO/Prices/Out/Apple りんご 120円"));
}

}  // namespace
}  // namespace psgate::tests
