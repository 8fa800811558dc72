#include "tests/network/nats_server.hpp"

#include <fstream>

namespace psgate::tests {

NatsServer::NatsServer(std::string more_configuration, std::uint16_t port) : port(port) {
  std::ofstream(folder_.path / "nats.conf") << fmt::format(
      "server_name: n{0}\nlisten: 127.0.0.1:{0}\njetstream {{ store_dir: '{1}', sync_interval: always, max_file_store: "
      "8GB }}\n{2}\n",
      port, folder_.path.string(), std::move(more_configuration));
  start();
}

void NatsServer::start() {
  static const std::string binary = shell("scripts/nats-server");
  process_.emplace(binary, Texts{"--config", folder_.path / "nats.conf"}, folder_.path / "log");
  process_->await_log("Server is ready");
}

Node& Network::gateway(const std::string& name, std::string_view mqsc, Texts options) {
  if (servers.empty()) servers.emplace_back();
  std::string urls;
  for (const NatsServer& server : servers) urls += (urls.empty() ? "" : ",") + server.url();
  if (std::ranges::count(options, "--nats") == 0) options.insert(options.end(), {"--nats", urls});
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
