// A running gateway with a data folder of its own, which outlasts a restart.
#pragma once

#include "tests/broker/scratch_folder.hpp"
#include "tests/peers/client.hpp"
#include "tests/support/gateway_process.hpp"

namespace psgate::tests {

class Sandbox {
 public:
  // `options` are those of `psgate serve`.
  Sandbox(std::filesystem::path binary, std::string_view mqsc, std::vector<std::string> options = {});

  // These throw, with the log, unless the gateway listens, and unless it ends with status 0.
  void start();
  void stop();

  [[nodiscard]] GatewayProcess& process() { return *process_; }
  [[nodiscard]] std::uint16_t port() const { return process_->endpoint().port; }
  [[nodiscard]] std::filesystem::path data_folder() const { return scratch_.path / "data"; }
  [[nodiscard]] Client connect(Socket::Buffers buffers = Socket::Buffers::usual) const {
    return must(Client::connect(port(), buffers));
  }

 private:
  ScratchFolder scratch_;
  std::filesystem::path binary_;
  std::vector<std::string> arguments_;
  std::optional<GatewayProcess> process_;
};

}  // namespace psgate::tests
