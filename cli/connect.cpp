#include <pwd.h>
#include <unistd.h>

#include <boost/algorithm/string.hpp>

#include "ccsid/file_text.hpp"
#include "cli/files.hpp"
#include "gateway/client/dial.hpp"

namespace psgate::cli {
namespace {

// Never from the command line, which other users can see.
std::string password_for(const ConnectOptions& options) {
  if (!options.password_file.empty()) {
    std::ifstream file = open_file(options.password_file);
    return read_password(file);
  }
  if (const char* password = std::getenv("PSGATE_PASSWORD")) return password;
  const bool can_ask = ::isatty(STDERR_FILENO) != 0 && options.tls_files.certificate.empty();
  return can_ask ? ask_password(fmt::format("Password for {}: ", options.user)) : "";
}

}  // namespace

std::string read_password(std::istream& stream) {
  return ccsid::first_line_of_file(std::string(std::istreambuf_iterator<char>(stream), {}));
}

std::string ask_password(const std::string& prompt) {
  const char* typed = ::getpass(codec::printable(prompt).c_str());
  return typed != nullptr ? typed : "";
}

std::unique_ptr<gateway::client::Connection> connect(const ConnectOptions& options, const std::string& appl_name,
                                                     gateway::client::Level level) {
  gateway::client::Options client{.q_mgr = options.q_mgr, .appl_name = appl_name, .level = level};
  gateway::client::Destination destination;
  if (const char* server = std::getenv("MQSERVER"); server != nullptr && *server != '\0') {
    // A channel's name may hold slashes of its own.
    const auto transport = boost::ifind_last(server, "/TCP/");
    if (!transport) throw std::runtime_error("MQSERVER must read CHANNEL/TCP/HOST(PORT)");
    client.channel.assign(server, transport.begin());
    destination.addresses = require(gateway::Endpoint::parse_list(transport.end()));
  }
  if (!options.connect.empty()) destination.addresses = require(gateway::Endpoint::parse_list(options.connect));
  if (!options.channel.empty()) client.channel = options.channel;
  if (const passwd* account = ::getpwuid(::geteuid())) client.user = account->pw_name;
  if (!options.user.empty()) {
    client.user = options.user;
    client.password = password_for(options);
  }

  if (const auto& files = options.tls_files;
      options.tls || !files.authorities.empty() || !files.certificate.empty() || !files.cipher_spec.empty()) {
    destination.tls = files;
  }
  auto connection = gateway::client::dial(destination, client);
  if (!connection && connection.error().reason == codec::Reason::host_not_available) {
    connection.error().detail += "; is `psgate serve` running there?";
  }
  if (!connection && connection.error().reason == codec::Reason::not_authorized) {
    connection.error().detail +=
        options.user.empty()
            ? fmt::format("; pass {}user, or see in the server's log which rule refused it", options.option_prefix)
        : client.password.empty() && options.tls_files.certificate.empty()
            ? fmt::format("; there is no password: set PSGATE_PASSWORD, or pass {}password-file", options.option_prefix)
            : "; the gateway's log says why";
  }
  return require(std::move(connection));
}

}  // namespace psgate::cli
