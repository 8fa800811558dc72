// nats-server on loopback, with JetStream syncing every write, for tests and benchmarks.
#pragma once

#include "cli/scratch_folder.hpp"
#include "tests/support/process.hpp"

namespace psgate::tests {

class NatsProcess {
 public:
  enum class Syncing { always, by_default };

  // Returns when the server is ready.
  explicit NatsProcess(std::filesystem::path binary, std::string_view more_configuration = {},
                       std::string_view more_for_jet_stream = {}, Syncing syncing = Syncing::always);

  void start();
  void kill() { process_.reset(); }
  [[nodiscard]] const Process& process() const { return *process_; }
  [[nodiscard]] std::string url() const;

  const std::uint16_t port = free_port();

 private:
  const std::filesystem::path binary_;
  const cli::ScratchFolder folder_;
  std::optional<Process> process_;
};

}  // namespace psgate::tests
