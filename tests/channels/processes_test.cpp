// Gateways as processes. scripts/channel-chaos runs the last test at full size.
#include <random>
#include <thread>

#include "tests/gateway/shows.hpp"
#include "tests/network/node.hpp"

namespace psgate::tests {
namespace {

using testing::HasSubstr;

constexpr const char* transmission_queue = "DEFINE QLOCAL(B) USAGE(XMITQ) MAXDEPTH(999999999)\n";

void put_for_b(Node& node, const std::string& body, std::int32_t options = 0) {
  must(node.connection().put1({.object_name = "INBOX", .object_q_mgr_name = "B"}, {.persistence = mqper_persistent},
                              body, options));
}

TEST(Processes, AChannelFindsTheAddressThatAnswersAndBothEndsCheckCertificates) {
  const ScratchFolder keys;
  shell("tests/support/make_certificates " + keys.path.string());
  const auto showing = [&](const char* name) {
    return Texts{"--tls-cert", keys.path / name, "--tls-ca", keys.path / "ca.crt"};
  };
  // Its certificate names no host.
  Node b("B", "DEFINE CHANNEL(C) CHLTYPE(RCVR) SSLCIPH(ANY_TLS13) SSLPEER('CN=gateway')", showing("carol.pem"));
  Node a("A",
         fmt::format(
             "{}DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(B) CONNAME('127.0.0.1({}), 127.0.0.1({})') LOCLADDR('127.0.0.1')",
             transmission_queue, free_port(), b.port),
         showing("server.pem"));
  EXPECT_THAT(a.mqsc("PING CHANNEL(C)"), HasSubstr("SSLCIPH"));
  a.mqsc("ALTER CHANNEL(C) SSLCIPH(TLS_AES_128_GCM_SHA256)");
  EXPECT_THAT(a.mqsc("PING CHANNEL(C)"), HasSubstr("certificate is refused"));
  a.mqsc("ALTER CHANNEL(C) SSLPEER('CN=dave')");
  EXPECT_THAT(a.mqsc("PING CHANNEL(C)"), HasSubstr("does not match the channel's SSLPEER"));
  a.mqsc("ALTER CHANNEL(C) SSLPEER('CN=carol')");
  EXPECT_THAT(a.mqsc("PING CHANNEL(C)"), HasSubstr("AMQ8020"));
  a.mqsc("START CHANNEL(C)");
  put_for_b(a, std::string(3'000'000, 'x'));
  EXPECT_EQ(b.take(1).at(0).size(), 3'000'000U);
  EXPECT_THAT(b.mqsc("DISPLAY CHSTATUS(C) ALL"), gateway::Shows("SECPROT(TLSV13) SSLCIPH(TLS_AES_128_GCM_SHA256)"));
}

TEST(Processes, NothingIsLostRepeatedOrReorderedWhileEitherEndIsKilled) {
  const std::size_t count = size_from("PSGATE_MESSAGES", 1200), kills = size_from("PSGATE_KILLS", 8);
  const std::size_t seed = size_from("PSGATE_SEED", 1);
  SCOPED_TRACE(fmt::format("seed {}", seed));
  const auto body_of = [](std::size_t serial) {
    return fmt::format("{} {}", serial, std::string(serial % 500 == 77 ? 300'000 : serial % 2000, 'x'));
  };
  const Texts little_memory{"--body-memory", "1MiB"};
  Node b("B", "DEFINE CHANNEL(C) CHLTYPE(RCVR)", little_memory);
  Node a(
      "A",
      fmt::format(
          "{}DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(B) CONNAME('127.0.0.1({})') BATCHSZ(7) SHORTTMR(0) SHORTRTY(999999)\n"
          "START CHANNEL(C)",
          transmission_queue, b.port),
      little_memory);
  std::mt19937 dice(static_cast<std::mt19937::result_type>(seed));
  std::size_t sent = 0, arrived = 0, in_doubt = 0;
  const auto check_arrivals = [&](std::size_t at_least) {
    for (const std::string& body : b.take(at_least)) {
      if (body != body_of(arrived++))
        throw std::runtime_error(fmt::format("message {} is '{}'", arrived - 1, body.substr(0, 20)));
    }
  };
  const auto doubts_settled = [&] {
    const std::string log = a.process().log();
    std::size_t found = 0;
    for (auto at = log.find("was in doubt"); at != std::string::npos; at = log.find("was in doubt", at + 1)) ++found;
    return found;
  };
  for (std::size_t round = 1; round <= kills; ++round) {
    a.await("DISPLAY CHSTATUS(C) ALL", "SUBSTATE(MQGET)");
    for (; sent < count * round / kills; ++sent) put_for_b(a, body_of(sent), wire::put_options::syncpoint);
    must(a.connection().commit());
    // The channel is now working through those. This only varies where the kill falls.
    std::this_thread::sleep_for(std::chrono::microseconds(dice() % 30'000));
    Node& victim = dice() % 2 == 0 ? a : b;
    const std::size_t settled_before = &victim == &a ? 0 : doubts_settled();  // Its log starts anew.
    victim.kill();
    victim.start();
    a.await("DISPLAY CHSTATUS(C) ALL", "XQMSGSA(0)");
    check_arrivals(sent - arrived);
    in_doubt += doubts_settled() - settled_before;
  }
  a.await("DISPLAY QSTATUS(B) UNCOM", "UNCOM(NO)");
  check_arrivals(0);
  EXPECT_EQ(arrived, count);
  EXPECT_THAT(b.mqsc("DISPLAY CHSTATUS(C) SAVED CURSEQNO"), HasSubstr(fmt::format("CURSEQNO({})", count)));
  fmt::print("seed {}: {} messages and {} kills, of which {} left a batch in doubt\n", seed, count, kills, in_doubt);
}

}  // namespace
}  // namespace psgate::tests
