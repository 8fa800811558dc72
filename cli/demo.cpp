#include <future>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/scratch_folder.hpp"
#include "gateway/server/server.hpp"

namespace psgate::cli {
namespace {

using codec::Dialect;
using gateway::client::PubSubClient;

struct Role {
  PubSubClient::Settings settings;
  std::string_view code_page;
  const char *pattern, *topic, *text;
};

const Role roles[] = {
    {{Dialect::rfh1, 939}, "Japanese EBCDIC", "Prices/*", "Prices/果物/りんご", "りんご 120円"},
    {{Dialect::rfh2, 1208}, "UTF-8", "Prices/#", "Prices/Fruit/Pear", "Pear €0.95"},
    {{Dialect::pcf, 819}, "Latin-1", "Prices/*", "Prices/Fruit/Cherry", "Cherry £4.20"},
};

void converse(const gateway::Endpoint& address) {
  std::vector<std::unique_ptr<gateway::client::Connection>> connections;
  std::vector<PubSubClient> clients;
  for (const Role& role : roles) {
    connections.push_back(
        require(gateway::client::Connection::open(require(gateway::client::connect_tcp(address)), {})));
    clients.push_back(require(PubSubClient::open(*connections.back(), role.settings)));
    require(clients.back().subscribe(role.pattern));
    fmt::print("{:<4} application, CCSID {} ({}), subscribes to {}\n", name_of(*role.settings.dialect),
               role.settings.ccsid, role.code_page, role.pattern);
  }
  for (std::size_t speaker = 0; speaker < clients.size(); ++speaker) {
    const Role& role = roles[speaker];
    fmt::print("\n{} publishes \"{}\" on {}\n", name_of(*role.settings.dialect), role.text, role.topic);
    require(clients[speaker].publish(role.topic, role.text, {}));
    for (std::size_t listener = 0; listener < clients.size(); ++listener) {
      constexpr std::int32_t wait_ms = 10'000;
      const auto got = require(clients[listener].receive(wait_ms));
      fmt::print("  {:<4} receives {:<6} in CCSID {:<4}  {}: {}\n", name_of(*roles[listener].settings.dialect),
                 got.message.md.next.format, got.message.md.next.coding.ccsid, got.topics.at(0), got.text);
    }
  }
  for (const auto& connection : connections) require(connection->disconnect());
}

}  // namespace

void demo() {
  const ScratchFolder data;
  gateway::Server server({.store = {data.path}, .q_mgr = "DEMO"});
  const gateway::Endpoint address = server.listen({.address = {.port = 0}});
  fmt::print("Queue manager DEMO is listening on {}.\n\n", address.to_string());
  auto conversation = std::async(std::launch::async, [&] {
    const std::shared_ptr<void> stop_afterwards(nullptr, [&](void*) { server.stop(); });
    converse(address);
  });
  server.run();
  conversation.get();
}

}  // namespace psgate::cli
