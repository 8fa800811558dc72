#include "tests/support/gateway_process.hpp"

namespace psgate::tests {
namespace {

namespace client = gateway::client;

std::vector<std::string> listening(std::vector<std::string> arguments) {
  if (std::ranges::count(arguments, "--listen") == 0) arguments.insert(arguments.end(), {"--listen", "127.0.0.1:0"});
  return arguments;
}

std::optional<gateway::Endpoint> announced_in(std::string_view log) {
  constexpr std::string_view announcement = "listening on ";
  const std::size_t found = log.find(announcement);
  if (found == std::string_view::npos) return std::nullopt;
  log.remove_prefix(found + announcement.size());
  const std::size_t end = log.find_first_of(" \n");
  if (end == std::string_view::npos) return std::nullopt;  // The line is still being written.
  return gateway::Endpoint::parse(log.substr(0, end)).value();
}

}  // namespace

GatewayProcess::GatewayProcess(const std::filesystem::path& binary, std::vector<std::string> arguments,
                               std::filesystem::path log)
    : Process(binary, listening(std::move(arguments)), std::move(log)) {}

bool GatewayProcess::await_listening(std::chrono::seconds patience) {
  std::optional<gateway::Endpoint> announced;
  await("listen", patience, [&] {
    const bool ended = exit_status().has_value();  // Asked first, so that the log of one that has ended is whole.
    announced = announced_in(log());
    return announced || ended;
  });
  if (announced) endpoint_ = *announced;
  return announced.has_value();
}

codec::Result<std::unique_ptr<client::Connection>> GatewayProcess::connect(client::Options options) const {
  PSGATE_TRY(auto transport, client::connect_tcp(endpoint_));
  return client::Connection::open(std::move(transport), std::move(options));
}

}  // namespace psgate::tests
