#pragma once

#include <thread>

#include "tests/crash/workload.hpp"
#include "tests/support/gateway_process.hpp"

namespace psgate::tests::crash {

// One round's applications, each running on its own thread until a call fails.
class Crowd {
 public:
  Crowd(GatewayProcess& gateway, History& history) : gateway_(gateway), history_(history) {}
  // Kills the gateway, as nothing else ends a get that waits.
  ~Crowd();

  [[nodiscard]] Status start(Application application);
  // For when the gateway has ended. Gives the error that stopped each application.
  [[nodiscard]] std::vector<codec::Error> join();

 private:
  GatewayProcess& gateway_;
  History& history_;
  std::mutex mutex_;
  std::vector<codec::Error> errors_;
  std::vector<std::jthread> threads_;
};

}  // namespace psgate::tests::crash
