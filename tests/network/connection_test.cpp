// Logging in to NATS, and servers that stall or say what they should not.
#include "gateway/nats/connection.hpp"

#include <sodium.h>

#include <boost/crc.hpp>
#include <condition_variable>
#include <csignal>
#include <fstream>

#include "gateway/nats/login.hpp"
#include "tests/network/nats_server.hpp"
#include "tests/network/raw_nats.hpp"

namespace psgate::tests {
namespace {

namespace nats = gateway::nats;
using testing::HasSubstr;
using Headers = decltype(nats::Message::headers);

constexpr std::string_view plain_greeting = "INFO {\"headers\":true,\"max_payload\":1048576}\r\n";
constexpr std::string_view tls_greeting = "INFO {\"headers\":true,\"max_payload\":1048576,\"tls_required\":true}\r\n";

TEST(NatsParser, GivesTheSameMessagesHoweverTheBytesAreCut) {
  const std::string_view bytes =
      "HMSG a.b 1 back 45 49\r\nNATS/1.0\r\ne:\r\nr: 1\r\nr: 2\r\n 3\r\nStatus: 503\r\n\r\n\r\n\r\n\r\n"
      "PING\r\nHMSG c 1 32 32\r\nNATS/1.0 408 Request Timeout\r\n\r\n\r\nMSG d 1  0\r\n\r\n";
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    nats::Parser parser;
    std::vector<nats::Operation> all;
    for (std::size_t at = 0; at < bytes.size(); at += size)
      std::ranges::move(must(parser.take(bytes.substr(at, size))), std::back_inserter(all));
    ASSERT_EQ(all.size(), 4U);
    const auto& first = std::get<nats::Message>(all[0]);
    EXPECT_EQ((Texts{first.subject, first.reply, first.status, first.data}), (Texts{"a.b", "back", "", "\r\n\r\n"}));
    EXPECT_EQ(first.headers, (Headers{{"e", ""}, {"r", "1"}, {"r", "2 3"}, {"Status", "503"}}));
    EXPECT_EQ(std::get<nats::Message>(all[2]).status, "408 Request Timeout");
    EXPECT_EQ(std::get<nats::Message>(all[3]).subject, "d");
  }
}

TEST(NatsParser, RefusesWhatIsNotNatsOrHasNoEnd) {
  for (const std::string& bytes : Texts{"HTTP/1.1 400\r\n", "INFO []\r\n", "MSG a\r\n", "MSG a 1 b c 0\r\n",
                                        "MSG a 1 -1\r\n", "MSG a 1 999999999\r\n", "HMSG a 1 2 1\r\n",
                                        "MSG a 1 1\r\nxy\r\n", std::string(nats::Parser::longest_line + 1, 'x')}) {
    EXPECT_FALSE(nats::Parser().take(bytes)) << bytes.substr(0, 30);
  }
}

TEST(NatsUrls, MayLeaveOutAnyPartAndHoldAnyPassword) {
  EXPECT_EQ(
      must(nats::Url::parse_list("n1, TLS://mq:p:%41/@@[::1]:5/,nats://token@:6,[::1]")),
      (std::vector<nats::Url>{
          {{"n1", 4222}}, {{"::1", 5}, true, "mq", "p:%41/@"}, {{"localhost", 6}, false, "token"}, {{"::1", 4222}}}));
  EXPECT_THAT(nats::Url::parse_list("n1,mq:secret@n2:99999").error().detail,
              testing::AllOf(HasSubstr("URL 2"), testing::Not(HasSubstr("secret"))));
}

TEST(NatsConnection, ReadsNoMoreThanTheBrokersThreadHasTaken) {
  constexpr std::size_t count = 4000;
  const NatsServer server;
  std::mutex mutex;
  std::condition_variable posted;
  std::deque<broker::Task> tasks;
  std::size_t most_waiting = 0, received = 0;
  bool connected = false;
  const auto run_until = [&](const auto& done) {
    while (!done()) {
      std::unique_lock lock(mutex);
      if (!posted.wait_for(lock, Process::usual_patience, [&] { return !tasks.empty(); }))
        throw std::runtime_error("nothing was posted");
      most_waiting = std::max(most_waiting, tasks.size());
      const broker::Task task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      task();
    }
  };
  const nats::Connection connection(
      {.urls = server.url()}, "test",
      [&](broker::Task task) {
        const std::scoped_lock lock(mutex);
        tasks.push_back(std::move(task));
        posted.notify_one();
      },
      {[&](std::size_t) { connected = true; }, [](const std::string& cause) { ADD_FAILURE() << cause; },
       [&](const nats::Message& message) { EXPECT_EQ(std::stoul(message.data), received++); }});
  run_until([&] { return connected; });
  RawNats flood(server.port);
  for (std::size_t number = 0; number < count; ++number)
    flood.publish(connection.inbox() + "x", fmt::format("{:<2000}", number));
  flood.subscribe("to.know.that.all.have.gone");
  run_until([&] { return received == count; });
  EXPECT_LE(most_waiting, 2U);
}

TEST_F(Network, AServerThatStallsInTheHandshakeIsGivenUpAndDoesNotDelayAStop) {
  const MockNats mock;
  Node& node = gateway("HOST", "", {"--nats", fmt::format("tls://127.0.0.1:{}", mock.port)});
  RawNats first = mock.accept();
  first.send(tls_greeting);
  node.await("DISPLAY PUBSUB", "did not finish the handshake");
  RawNats second = mock.accept();
  second.send(tls_greeting);
  second.read_until("\x16\x03");
  node.process().signal(SIGTERM);
  EXPECT_EQ(node.process().await_exit(), 0);
}

TEST_F(Network, TheServersNameGoesInTheTlsHello) {
  const MockNats mock;
  gateway("HOST", "", {"--nats", fmt::format("tls://localhost:{}", mock.port)});
  RawNats call = mock.accept();
  call.send(tls_greeting);
  EXPECT_THAT(call.read_until("localhost"), testing::StartsWith("\x16\x03"));
}

TEST_F(Network, APasswordForTlsIsNotSentToAServerThatOffersNone) {
  const MockNats mock;
  Node& node = gateway("HOST", "", {"--nats", fmt::format("tls://mq:secret@127.0.0.1:{}", mock.port)});
  RawNats call = mock.accept();
  call.send(plain_greeting);
  node.process().await_log("does not offer TLS");
  EXPECT_THROW(call.read_until("secret"), std::runtime_error);
}

TEST_F(Network, AServerThatFallsSilentIsLeftForTheNext) {
  const MockNats mock;
  NatsServer& sound = servers.emplace_back();
  sound.kill();
  Node& node = gateway("HOST", "", {"--nats", fmt::format("127.0.0.1:{},{}", mock.port, sound.url())});
  RawNats call = mock.accept();
  call.send(plain_greeting);
  call.read_until("PING\r\n");
  call.send("PONG\r\n");
  sound.start();
  node.await("DISPLAY PUBSUB", "NATS(JOINED)");
  node.process().await_log("stopped answering");
}

TEST_F(Network, UsesATokenAndNamesAMissingPermission) {
  const std::uint16_t with_token = servers.emplace_back("authorization { token: open-sesame }").port;
  gateway("TOKEN", "", {"--nats", fmt::format("nats://open-sesame@localhost:{}", with_token)})
      .await("DISPLAY PUBSUB", "NATS(JOINED)");
  const std::uint16_t strict =
      servers.emplace_back("authorization { users: [{ user: mq, password: pw, permissions: { publish: other } }] }")
          .port;
  gateway("DENIED", "", {"--nats", fmt::format("mq:pw@127.0.0.1:{}", strict)})
      .process()
      .await_log("Permissions Violation for Publish to \"$JS.API.STREAM.INFO");
}

// A key pair, written as NATS's tools write it.
class NKey {
 public:
  explicit NKey(char role) : role_(static_cast<unsigned>(role - 'A')) {
    EXPECT_GE(sodium_init(), 0);
    crypto_sign_keypair(public_.data(), secret_.data());
  }

  [[nodiscard]] std::string name() const { return encode({role_ << 3}, codec::view_of(public_)); }
  [[nodiscard]] std::string seed() const {
    return encode({('S' - 'A') << 3 | role_ >> 2, role_ << 6},
                  codec::view_of(secret_).substr(0, crypto_sign_SEEDBYTES));
  }
  [[nodiscard]] std::string vouch_for(const NKey& subject, std::string_view claims) const {
    const std::string text = base64(R"({"typ":"JWT","alg":"ed25519-nkey"})") + "." +
                             base64(fmt::format(R"({{"iat":1,"iss":"{}","sub":"{}","nats":{{"version":2,{}}}}})",
                                                name(), subject.name(), claims));
    codec::ByteArray<crypto_sign_BYTES> signature{};
    crypto_sign_detached(signature.data(), nullptr, reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                         secret_.data());
    return text + "." + base64(codec::view_of(signature));
  }

 private:
  static std::string base64(std::string_view bytes) {
    std::string text(2 * bytes.size() + 4, '\0');
    return sodium_bin2base64(text.data(), text.size(), reinterpret_cast<const unsigned char*>(bytes.data()),
                             bytes.size(), sodium_base64_VARIANT_URLSAFE_NO_PADDING);
  }

  static std::string encode(std::initializer_list<unsigned> prefix, std::string_view key) {
    std::string bytes, bits, text;
    for (const unsigned byte : prefix) bytes += static_cast<char>(byte);
    bytes += key;
    const auto checksum = boost::crc<16, 0x1021, 0, 0, false, false>(bytes.data(), bytes.size());
    bytes += {static_cast<char>(checksum), static_cast<char>(checksum >> 8)};
    for (const char byte : bytes) bits += fmt::format("{:08b}", static_cast<unsigned char>(byte));
    for (std::size_t at = 0; at < bits.size(); at += 5)
      text += "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[std::stoul((bits + "0000").substr(at, 5), nullptr, 2)];
    return text;
  }

  unsigned role_;
  codec::ByteArray<crypto_sign_PUBLICKEYBYTES> public_{};
  codec::ByteArray<crypto_sign_SECRETKEYBYTES> secret_{};
};

TEST_F(Network, UsesCredentialsAsTheyAreAtEachConnectionAndKeepsToTheAccountsPayloadLimit) {
  const NKey authority('O'), system('A'), account('A'), user('U');
  const std::string limits = R"("subs":-1,"data":-1,"payload":50000)";
  const std::string claims = R"("type":"account","limits":{"conn":-1,"wildcards":true,)" + limits;
  servers.emplace_back(fmt::format(
      "operator: '{0}'\nsystem_account: {1}\nresolver: MEMORY\nresolver_preload {{ {1}: '{2}', {3}: '{4}' }}",
      authority.vouch_for(authority, R"("type":"operator")"), system.name(), authority.vouch_for(system, claims + "}"),
      account.name(),
      authority.vouch_for(account, claims + R"(,"mem_storage":-1,"disk_storage":-1,"streams":-1,"consumer":-1})")));
  const ScratchFolder keys;
  const std::string file = keys.path / "user.creds";
  const auto write = [&](const std::string& seed) {
    std::ofstream(file) << fmt::format(
        "-----BEGIN NATS USER JWT-----\n{}\n------END NATS USER JWT------\n\n**** IMPORTANT ****\nKeep it secret.\n\n"
        "-----BEGIN USER NKEY SEED-----\r\n{}\r\n------END USER NKEY SEED------\n",
        account.vouch_for(user, R"("type":"user",)" + limits), seed);
  };
  write(NKey('U').seed());
  Node& host = gateway("HOST", hosting_prices, {"--nats-creds", file});
  host.await("DISPLAY PUBSUB", "Authorization Violation");
  write("nonsense");
  host.await("DISPLAY PUBSUB", "NKey seed");
  write(user.seed());
  Node& other = gateway("OTHER", in_demo + subscribing("Prices/#"), {"--nats-creds", file});
  settle();
  const std::string body(200'000, 'x');
  host.publish("Prices/a", body);
  EXPECT_TRUE(other.take(1) == Texts{body});
}

}  // namespace
}  // namespace psgate::tests
