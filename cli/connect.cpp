#include <pwd.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>

#include "cli/commands.hpp"

namespace psgate::cli {

std::unique_ptr<gateway::client::Connection> connect(const ConnectOptions& options, const std::string& appl_name) {
  gateway::client::Options client{.q_mgr = options.q_mgr, .appl_name = appl_name};
  gateway::Endpoint endpoint;
  if (const char* server = std::getenv("MQSERVER"); server != nullptr && *server != '\0') {
    // A channel's name may hold slashes of its own.
    const auto transport = boost::ifind_last(server, "/TCP/");
    if (!transport) throw std::runtime_error("MQSERVER must read CHANNEL/TCP/HOST(PORT)");
    client.channel.assign(server, transport.begin());
    endpoint = require(gateway::Endpoint::parse(transport.end()));
  }
  if (!options.connect.empty()) endpoint = require(gateway::Endpoint::parse(options.connect));
  if (!options.channel.empty()) client.channel = options.channel;
  if (const passwd* account = ::getpwuid(::geteuid())) client.user = account->pw_name;
  return require(gateway::client::Connection::open(require(gateway::client::connect_tcp(endpoint)), std::move(client)));
}

}  // namespace psgate::cli
