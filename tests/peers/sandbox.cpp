#include "tests/peers/sandbox.hpp"

#include <csignal>
#include <fstream>

namespace psgate::tests {

Sandbox::Sandbox(std::filesystem::path binary, std::string_view mqsc, std::vector<std::string> options)
    : binary_(std::move(binary)), arguments_(std::move(options)) {
  const std::filesystem::path script = scratch_.path / "setup.mqsc";
  std::ofstream(script) << mqsc;
  arguments_.insert(arguments_.begin(), {"serve", "--data", data_folder(), "--mqsc", script});
  // Some tests dial a gateway that has stopped listening, and must not reach another's.
  if (std::ranges::count(arguments_, "--listen") == 0) {
    arguments_.insert(arguments_.end(), {"--listen", fmt::format("127.0.0.1:{}", free_port())});
  }
  start();
}

void Sandbox::start() {
  constexpr std::chrono::minutes time_to_load_deep_queues(5);
  process_.emplace(binary_, arguments_, scratch_.path / "log");
  if (!process_->await_listening(time_to_load_deep_queues)) {
    throw std::runtime_error("the gateway did not start. Its log:\n" + process_->log());
  }
}

void Sandbox::stop() {
  process_->signal(SIGTERM);
  if (const int status = process_->await_exit(); status != 0) {
    throw std::runtime_error(fmt::format("the gateway ended with status {}. Its log:\n{}", status, process_->log()));
  }
}

}  // namespace psgate::tests
