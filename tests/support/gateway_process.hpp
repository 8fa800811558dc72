// The gateway as a child process, for tests and benchmarks that meet it as a client and an operator would.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <vector>

#include "gateway/client/connection.hpp"

namespace psgate::tests {

// What the system refuses, and a wait that runs out of patience, are thrown as std::runtime_error.
class GatewayProcess {
 public:
  static constexpr std::chrono::seconds usual_patience{60};

  // Runs `binary arguments... --listen 127.0.0.1:0`, with its output replacing the file `log`, and returns at once.
  // The child is killed when the calling thread ends, so that a test that crashes leaves nothing running.
  GatewayProcess(const std::filesystem::path& binary, std::vector<std::string> arguments, std::filesystem::path log);
  GatewayProcess(const GatewayProcess&) = delete;
  GatewayProcess& operator=(const GatewayProcess&) = delete;
  ~GatewayProcess();

  // False if it ended without having listened.
  [[nodiscard]] bool await_listening(std::chrono::seconds patience = usual_patience);
  // These two are for after await_listening, and any thread may call them.
  [[nodiscard]] const gateway::Endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] codec::Result<std::unique_ptr<gateway::client::Connection>> connect(
      gateway::client::Options options = {}) const;

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string log() const;
  [[nodiscard]] std::size_t resident_bytes() const { return memory_bytes("VmRSS:"); }
  [[nodiscard]] std::size_t peak_resident_bytes() const { return memory_bytes("VmHWM:"); }
  [[nodiscard]] std::size_t descriptor_count() const;

  // Does nothing once the exit has been seen, when the pid may be another process's.
  void signal(int number) const;
  // As a shell gives it: the exit code, or 128 plus the signal. Nothing while it runs.
  [[nodiscard]] std::optional<int> exit_status();
  int await_exit(std::chrono::seconds patience = usual_patience);

 private:
  [[nodiscard]] std::size_t memory_bytes(std::string_view label) const;
  void await(std::string_view what, std::chrono::seconds patience, const std::function<bool()>& done) const;

  std::filesystem::path log_;
  pid_t pid_;
  gateway::Endpoint endpoint_{.port = 0};
  std::optional<int> exit_status_;
};

}  // namespace psgate::tests
