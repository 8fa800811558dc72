// nats-server on loopback, and gateways on it.
#pragma once

#include <deque>

#include "tests/network/node.hpp"

namespace psgate::tests {

class NatsServer {
 public:
  explicit NatsServer(std::string more_configuration = {}, std::uint16_t port = free_port());

  void start();
  void kill() { process_.reset(); }
  [[nodiscard]] std::string url() const { return fmt::format("nats://127.0.0.1:{}", port); }

  const std::uint16_t port;

 private:
  const ScratchFolder folder_;
  std::optional<Process> process_;
};

class Network : public testing::Test {
 protected:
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
