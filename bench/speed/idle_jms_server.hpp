// The limit that IBM's JMS client sets by itself: a server that hands each publication on, and does nothing else.
#pragma once

#include <thread>

#include "bench/speed/line.hpp"

namespace psgate::bench {

// It serves one publisher and its listeners at a time, and stores nothing. A real gateway behind it answers all that
// comes before and after the publications, and the first of those, from which it learns what to send.
class IdleJmsServer {
 public:
  explicit IdleJmsServer(std::uint16_t gateway_port);

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  std::uint16_t port_ = tests::free_port();
  std::jthread thread_;
};

}  // namespace psgate::bench
