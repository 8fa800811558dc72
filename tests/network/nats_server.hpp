// nats-server on loopback, and gateways on it.
#pragma once

#include <deque>

#include "tests/network/node.hpp"

namespace psgate::tests {

class NatsServer {
 public:
  struct Setup {
    std::string release;  // As scripts/nats-server calls it. The newest if empty.
    std::string more_for_jet_stream;
  };

  explicit NatsServer(std::string_view more_configuration = {}, const Setup& setup = {});

  void start();
  void kill() { process_.reset(); }
  [[nodiscard]] const Process& process() const { return *process_; }
  [[nodiscard]] std::string url() const { return fmt::format("nats://127.0.0.1:{}", port); }

  const std::uint16_t port = free_port();

 private:
  const std::string binary_;
  const ScratchFolder folder_;
  std::optional<Process> process_;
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
