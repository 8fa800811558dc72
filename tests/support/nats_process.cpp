#include "tests/support/nats_process.hpp"

#include <fmt/format.h>

#include <fstream>

namespace psgate::tests {

NatsProcess::NatsProcess(std::filesystem::path binary, std::string_view more_configuration,
                         std::string_view more_for_jet_stream, Syncing syncing)
    : binary_(std::move(binary)) {
  std::ofstream(folder_.path / "nats.conf") << fmt::format(
      "server_name: n{0}\nlisten: 127.0.0.1:{0}\njetstream {{ store_dir: '{1}', {4} max_file_store: 8GB\n{3} }}\n{2}\n",
      port, folder_.path.string(), more_configuration, more_for_jet_stream,
      syncing == Syncing::always ? "sync_interval: always," : "");
  start();
}

void NatsProcess::start() {
  process_.emplace(binary_, std::vector<std::string>{"--config", folder_.path / "nats.conf"}, folder_.path / "log");
  process_->await_log("Server is ready");
}

std::string NatsProcess::url() const { return fmt::format("nats://127.0.0.1:{}", port); }

}  // namespace psgate::tests
