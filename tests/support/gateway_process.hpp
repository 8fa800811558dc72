// The gateway as a child process, for tests and benchmarks that meet it as a client and an operator would.
#pragma once

#include "gateway/client/connection.hpp"
#include "tests/support/process.hpp"

namespace psgate::tests {

class GatewayProcess : public Process {
 public:
  // Adds `--listen 127.0.0.1:0` unless the arguments say where.
  GatewayProcess(const std::filesystem::path& binary, std::vector<std::string> arguments, std::filesystem::path log);

  // False if it ended without having listened.
  [[nodiscard]] bool await_listening(std::chrono::seconds patience = usual_patience);
  // These two are for after await_listening, and any thread may call them.
  [[nodiscard]] const gateway::Endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] codec::Result<std::unique_ptr<gateway::client::Connection>> connect(
      gateway::client::Options options = {}) const;

 private:
  gateway::Endpoint endpoint_{.port = 0};
};

}  // namespace psgate::tests
