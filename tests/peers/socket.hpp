// A client's socket on loopback, with the controls that a badly behaved peer needs. It costs one descriptor and no
// buffer, so that a program can hold thousands.
#pragma once

#include "gateway/client/connection.hpp"

namespace psgate::tests {

// A connection that fails or ends is an Error. A gateway that leaves it hanging for a minute is an exception.
class Socket final : public gateway::client::Transport {
 public:
  // Loopback's usual buffers swallow megabytes, and would hide from the gateway that nobody is reading.
  enum class Buffers { usual, tiny };

  [[nodiscard]] static codec::Result<std::unique_ptr<Socket>> open(std::uint16_t port,
                                                                   Buffers buffers = Buffers::usual);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() override { close(); }

  [[nodiscard]] codec::Status send(codec::ByteView bytes) override;
  // The view lasts until this thread next receives, on any socket.
  [[nodiscard]] codec::Result<codec::ByteView> receive() override;
  // Discards whatever comes until the gateway closes its end.
  void await_close();

  void close();
  // Closes with a TCP reset, as a host does that has forgotten the connection.
  void reset();

 private:
  Socket();

  int descriptor_;
};

}  // namespace psgate::tests
