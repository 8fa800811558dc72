#include "tests/crash/crowd.hpp"

#include <csignal>

namespace psgate::tests::crash {

Crowd::~Crowd() { gateway_.signal(SIGKILL); }

Status Crowd::start(Application application) {
  // Not on the new thread, which might run only after the kill, when the port could be another program's.
  PSGATE_TRY(auto connection, gateway_.connect({.level = application.level}));
  threads_.emplace_back([this, application = std::move(application), connection = std::move(connection)]() mutable {
    Client client(std::move(connection), history_);
    Status status;
    while (status) status = application.work(client);
    history_.client_stopped();
    const std::scoped_lock lock(mutex_);
    errors_.push_back(std::move(status.error()));
  });
  return {};
}

std::vector<codec::Error> Crowd::join() {
  threads_.clear();
  return std::move(errors_);
}

}  // namespace psgate::tests::crash
