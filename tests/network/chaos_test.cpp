// scripts/nats-chaos runs this at full size.
#include <fmt/format.h>

#include "tests/network/nats_server.hpp"

namespace psgate::tests {
namespace {

constexpr std::size_t per_unit = 50;

std::string body_of(std::size_t publisher, std::size_t serial) {
  return fmt::format("{} {} {}", publisher, serial, std::string(serial % 3000 == 120 ? 1'200'000 : serial % 200, 'x'));
}

TEST_F(Network, NothingIsLostRepeatedOrReorderedWhileGatewaysAndNatsNodesAreKilled) {
  const std::size_t rounds = size_from("PSGATE_PUBLICATIONS", 1800) / per_unit, kills = size_from("PSGATE_KILLS", 6);
  const char* release = std::getenv("PSGATE_NATS_RELEASE");
  start_cluster({release != nullptr ? release : ""});
  for (const char* name : {"G0", "G1", "G2"})
    gateway(name, (nodes.empty() ? hosting_prices : in_demo) + subscribing("Prices/#"));
  settle();

  std::array<std::size_t, 3> published{};
  std::function<void()> revive = [] {};
  for (std::size_t round = 0, killed = 0; round < rounds; ++round) {
    std::size_t turn = round % 3;
    if (!nodes[turn].is_up()) turn = (turn + 1) % 3;
    client::Connection& connection = nodes[turn].connection();
    const client::Queue topic = must(connection.open_topic(fmt::format("Prices/{}", round % 7)));
    for (std::size_t count = 0; count < per_unit; ++count) {
      must(connection.put(topic, {.persistence = mqper_persistent}, body_of(turn, published.at(turn)++),
                          wire::put_options::syncpoint));
    }
    must(connection.commit());
    must(connection.close(topic));
    // The kill comes straight after a commit, with that unit on its way.
    if (const std::size_t due = (round + 1) * (kills + 1) / rounds; due > killed && killed < kills) {
      const std::size_t victim = killed / 2 % 3;
      if (killed++ % 2 == 0) {
        nodes[victim].kill();
        revive = [&, victim] { nodes[victim].start(); };
      } else {
        servers[victim].kill();
        revive = [&, victim] { servers[victim].start(); };
      }
    } else if ((round + 2) * (kills + 1) / rounds >
               killed) {  // All must be moving again, or later kills would hit nothing.
      for (Node& node : nodes) {
        if (node.is_up()) node.await("DISPLAY PUBSUB", "OUTBOX(0)");
      }
      std::exchange(revive, [] {})();
    }
  }
  revive();

  for (Node& node : nodes) node.await("DISPLAY PUBSUB", "OUTBOX(0)");
  for (Node& node : nodes) {
    std::array<std::size_t, 3> next{};
    for (const std::string& body : node.take(rounds * per_unit)) {
      const std::size_t publisher = std::stoul(body);
      ASSERT_TRUE(body == body_of(publisher, next.at(publisher)++)) << node.name << " got " << body.substr(0, 20);
    }
    EXPECT_EQ(next, published) << node.name;
  }
}

}  // namespace
}  // namespace psgate::tests
