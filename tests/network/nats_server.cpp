#include "tests/network/nats_server.hpp"

#include <fmt/format.h>

#include "tests/network/raw_nats.hpp"

namespace psgate::tests {

NatsServer::NatsServer(std::string_view more_configuration, const Setup& setup)
    : NatsProcess(shell("scripts/nats-server " + setup.release), more_configuration, setup.more_for_jet_stream) {}

void Network::start_cluster(const NatsServer::Setup& setup, int tries) {
  const std::uint16_t routes[] = {free_port(), free_port(), free_port()};
  for (const std::uint16_t route : routes) {
    servers.emplace_back(fmt::format("cluster {{ name: test, listen: 127.0.0.1:{}, routes: [nats://127.0.0.1:{}] }}",
                                     route, fmt::join(routes, ", nats://127.0.0.1:")),
                         setup);
  }
  try {
    for (const NatsServer& server : servers) server.process().await_log("metadata leader");
    RawNats client(servers.front().port);
    client.publish("$JS.API.STREAM.CREATE.PROBE", R"({"name":"PROBE","num_replicas":3})", {}, "reply");
    if (const std::string answer = client.next().payload; answer.find("\"error\"") != std::string::npos) {
      throw std::runtime_error("the cluster does not form: " + answer);
    }
  } catch (const std::runtime_error&) {
    // A new 2.10 cluster sometimes leaves one node out of JetStream for good, with or without a leader.
    if (tries == 1) throw;
    servers.clear();
    start_cluster(setup, tries - 1);
  }
}

Node& Network::gateway(const std::string& name, std::string_view mqsc, Texts options) {
  if (std::ranges::count(options, "--nats") == 0) {
    if (servers.empty()) servers.emplace_back();
    std::string urls;
    for (const NatsServer& server : servers) urls += (urls.empty() ? "" : ",") + server.url();
    options.insert(options.end(), {"--nats", urls});
  }
  return nodes.emplace_back(name, mqsc, std::move(options));
}

void Network::settle() {
  for (Node& node : nodes) node.await("DISPLAY PUBSUB", "NATS(JOINED)");
  for (Node& node : nodes) {
    for (const Node& other : nodes) node.await("DISPLAY CLUSQMGR(*)", fmt::format("CLUSQMGR({})", other.name));
  }
}

std::string Network::subscribing(const std::string& pattern, const std::string& more) {
  return fmt::format("DEFINE SUB('{0}{2}') TOPICSTR('{0}') DEST(INBOX) {1}\n", pattern, more,
                     more.empty() ? "" : " narrowed");
}

}  // namespace psgate::tests
