// A private PostgreSQL server.
#pragma once

#include "cli/scratch_folder.hpp"
#include "tests/support/process.hpp"

namespace psgate::tests {

class Postgres {
 public:
  Postgres() { start(); }
  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;
  ~Postgres() { crash(); }

  void start();
  // With no checkpoint, so that the next start recovers from the log.
  void crash() noexcept;
  [[nodiscard]] std::string url() const { return "postgresql://test@127.0.0.1:" + std::to_string(port_) + "/postgres"; }

 private:
  const cli::ScratchFolder folder_;
  const std::uint16_t port_ = free_port();
  std::optional<Process> process_;
};

}  // namespace psgate::tests
