// The physical limit: a server that reads each call and sends a recorded reply.
#pragma once

#include <thread>

#include "bench/speed/line.hpp"

namespace psgate::bench {

// Serves a publisher and then a subscriber, until either closes. A get is answered once a put has been.
class IdleServer {
 public:
  struct Replies {
    codec::Bytes put, get, commit;
  };

  // If it `syncs`, a second thread writes each put to a file, and syncs that before the put is answered.
  IdleServer(Replies replies, bool syncs);

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  tests::ScratchFolder folder_;
  std::uint16_t port_ = tests::free_port();
  std::jthread thread_;
};

}  // namespace psgate::bench
