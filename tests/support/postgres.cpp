#include "tests/support/postgres.hpp"

#include <sys/wait.h>

#include <csignal>

namespace psgate::tests {

void Postgres::start() {
  process_.emplace(PSGATE_POSTGRES, std::vector<std::string>{folder_.path, std::to_string(port_)},
                   folder_.path / "log");
  process_->await_log("ready to accept connections");
}

void Postgres::crash() noexcept {
  if (!process_) return;
  process_->signal(SIGQUIT);
  siginfo_t ending{};
  ::waitid(P_PID, static_cast<id_t>(process_->pid()), &ending, WEXITED | WNOWAIT);
  process_.reset();
}

}  // namespace psgate::tests
