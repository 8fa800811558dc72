// scripts/mediation-chaos runs this at full size.
#include <fmt/format.h>
#include <nats/nats.h>

#include <thread>

#include "tests/crash/dice.hpp"
#include "tests/network/nats_server.hpp"
#include "tests/support/postgres.hpp"

namespace psgate::tests::mediation_test {
namespace {

// Adds a mark to each body, and now and then fails or keeps silent.
class StampingService {
 public:
  StampingService(const std::string& url, crash::Dice dice) : dice_(dice) {
    natsOptions* options = nullptr;
    natsOptions_Create(&options);
    natsOptions_SetURL(options, url.c_str());
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, 20);
    natsOptions_SetSendAsap(options, true);
    const natsStatus connected = natsConnection_Connect(&connection_, options);
    natsOptions_Destroy(options);
    if (connected != NATS_OK) throw std::runtime_error("the service cannot connect");
    natsConnection_SubscribeSync(&subscription_, connection_, "chaos.stamp");
    thread_ = std::jthread([this](const std::stop_token& stop) {
      for (natsMsg* request = nullptr; !stop.stop_requested();) {
        if (natsSubscription_NextMsg(&request, subscription_, 50) == NATS_OK) serve(request);
      }
    });
  }
  StampingService(const StampingService&) = delete;
  StampingService& operator=(const StampingService&) = delete;
  ~StampingService() {
    thread_ = {};
    natsSubscription_Destroy(subscription_);
    natsConnection_Destroy(connection_);
  }

 private:
  void serve(natsMsg* request) {
    const std::string body =
        std::string(natsMsg_GetData(request), static_cast<std::size_t>(natsMsg_GetDataLength(request))) + "!";
    natsMsg* reply = nullptr;
    natsMsg_Create(&reply, natsMsg_GetReply(request), nullptr, body.data(), static_cast<int>(body.size()));
    natsMsgHeader_Set(reply, dice_.one_in(100) ? "Nats-Service-Error" : "MQ-Action", "replace");
    if (!dice_.one_in(2000)) natsConnection_PublishMsg(connection_, reply);
    natsMsg_Destroy(reply);
    natsMsg_Destroy(request);
  }

  crash::Dice dice_;
  natsConnection* connection_ = nullptr;
  natsSubscription* subscription_ = nullptr;
  std::jthread thread_;
};

// Each message takes a strict way through a topic to INBOX, and its copy a concurrent one to ANY.
constexpr const char* definitions = R"(
DEFINE QLOCAL(IN) MAXDEPTH(999999999)
DEFINE QLOCAL(SIDE) LIKE(IN)
DEFINE QLOCAL(ANY) LIKE(IN)
DEFINE MEDIATION(FIRST) SOURCE(IN) TOPICSTR('Chaos') ORDER(STRICT) STEPS('COPY TO SIDE', 'SET hop = 1', 'CONVERT TO CCSID 500')
DEFINE MEDIATION(SECOND) TOPICSTR('Chaos') TARGET(INBOX) ORDER(STRICT) MRRTY(999999) MRTMR(2) +
       STEPS('ASK chaos.stamp WAIT 500', 'REMOVE hop', 'CONVERT TO CCSID 1208')
DEFINE MEDIATION(SPREAD) SOURCE(SIDE) TARGET(ANY) MRRTY(999999) MRTMR(2) STEPS('ASK chaos.stamp WAIT 500')
)";

std::string body_of(std::size_t serial) {
  return fmt::format("{} {}", serial, std::string(serial % 500 == 120 ? 200'000 : serial % 1000, 'x'));
}

std::size_t depth_of(Node& node, const std::string& queue) {
  const std::string shown = node.mqsc(fmt::format("DISPLAY QLOCAL({}) CURDEPTH", queue));
  return std::stoul(shown.substr(shown.find("CURDEPTH(") + 9));
}

class MediationChaos : public Network, public testing::WithParamInterface<std::string> {
 protected:
  ~MediationChaos() override { nodes.clear(); }

  std::optional<Postgres> postgres;
};

TEST_P(MediationChaos, NothingIsLostDoubledOrReordered) {
  const std::size_t kills = size_from("PSGATE_KILLS", 4), per_kill = size_from("PSGATE_MESSAGES", 600) / kills;
  crash::Dice dice(size_from("PSGATE_SEED", 1));
  Node& node = gateway("QM1", definitions,
                       GetParam() == "postgresql" ? Texts{"--standby", "--store", postgres.emplace().url()} : Texts());
  const StampingService service(servers.front().url(), dice.fork());

  std::size_t sent = 0, kills_amid_work = 0;
  for (std::size_t kill = 0; kill < kills; ++kill) {
    client::Connection& connection = node.connection();
    const client::Queue in = must(connection.open_queue({.object_name = "IN"}, wire::open_options::output));
    // So that the kill finds all three mediations at work, or only the slowest.
    const std::size_t due = dice.one_in(3) ? 0 : sent + dice.between(0, per_kill / 2);
    for (const std::size_t end = sent + per_kill; sent < end; ++sent) {
      must(connection.put(in, {.next = {"MQSTR"}, .persistence = mqper_persistent}, body_of(sent),
                          wire::put_options::syncpoint));
      if (sent % 5000 == 4999) must(connection.commit());
    }
    must(connection.commit());
    if (dice.one_in(4)) {
      servers.front().kill();
      servers.front().start();
    }
    std::size_t arrived = 0;
    node.process().await("make progress", Process::usual_patience,
                         [&] { return (arrived = depth_of(node, "INBOX")) >= due; });
    node.kill();
    if (arrived < sent) ++kills_amid_work;
    node.start();
  }

  const Texts ordered = node.take(sent);
  Texts unordered = node.take(sent, "ANY");
  std::ranges::sort(unordered, {}, [](const std::string& body) { return std::stoul(body); });
  ASSERT_EQ(ordered.size(), sent);
  ASSERT_EQ(unordered.size(), sent);
  for (std::size_t serial = 0; serial < sent; ++serial) {
    ASSERT_TRUE(ordered[serial] == body_of(serial) + "!") << serial << " is " << ordered[serial].substr(0, 20);
    ASSERT_TRUE(unordered[serial] == ordered[serial]) << serial << " is " << unordered[serial].substr(0, 20);
  }
  EXPECT_THAT(node.mqsc("DISPLAY MEDSTATUS(*) WHERE(BACKLOG GT 0)"), testing::Not(testing::HasSubstr("BACKLOG(")));
  EXPECT_EQ(depth_of(node, "SYSTEM.DEAD.LETTER.QUEUE"), 0U);
  EXPECT_GT(kills_amid_work, 0U);
  fmt::print("{} messages, {} kills of the gateway, {} of them with messages on their way\n", sent, kills,
             kills_amid_work);
}

INSTANTIATE_TEST_SUITE_P(On, MediationChaos, testing::Values("sqlite", "postgresql"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace psgate::tests::mediation_test
