// nats-server on loopback, and gateways on it.
#pragma once

#include <deque>

#include "tests/network/node.hpp"
#include "tests/support/nats_process.hpp"

namespace psgate::tests {

class NatsServer : public NatsProcess {
 public:
  struct Setup {
    std::string release;  // As scripts/nats-server calls it. The newest if empty.
    std::string more_for_jet_stream;
  };

  explicit NatsServer(std::string_view more_configuration = {}, const Setup& setup = {});
};

class Network : public testing::Test {
 protected:
  // Of three nodes.
  void start_cluster(const NatsServer::Setup& setup, int tries = 20);
  Node& gateway(const std::string& name, std::string_view mqsc, Texts options = {});
  // Until each gateway knows of all, and all that they have defined.
  void settle();

  // Definitions that the tests share.
  static std::string subscribing(const std::string& pattern, const std::string& more = {});
  static constexpr const char* in_demo = "ALTER QMGR CLUSTERS(DEMO)\n";
  static constexpr const char* hosting_prices = "DEFINE TOPIC(PRICES) TOPICSTR('Prices') CLUSTER(DEMO)\n";

  std::deque<NatsServer> servers;
  std::deque<Node> nodes;
};

}  // namespace psgate::tests
