// Either end of a NATS connection, byte for byte: for what no client library will send, and no sound server does.
#pragma once

#include "tests/network/node.hpp"

namespace psgate::tests {

// A wait of a minute, or the end of the connection, is thrown.
class RawNats {
 public:
  // Logs in, and subscribes to `reply`.
  explicit RawNats(std::uint16_t port);
  RawNats(const RawNats&) = delete;
  RawNats& operator=(const RawNats&) = delete;
  ~RawNats();

  void send(std::string_view bytes) const;
  // All up to that text, and without it.
  std::string read_until(std::string_view text);

  void subscribe(const std::string& subject);
  struct Delivery {
    std::string reply, payload;  // With its headers.
  };
  Delivery next();
  // The headers are whole lines.
  void publish(const std::string& subject, const std::string& data, const std::string& headers = {},
               const std::string& reply = {}) const;
  // Fails the test if JetStream refuses.
  void request(const std::string& subject, const std::string& data, const std::string& headers = {});

 private:
  friend class MockNats;
  struct Accepted {
    int descriptor;
  };

  explicit RawNats(Accepted accepted) : descriptor_(accepted.descriptor) {}
  void read_more();

  int descriptor_;
  std::string unread_;
};

// Listens on loopback.
class MockNats {
 public:
  MockNats();
  MockNats(const MockNats&) = delete;
  MockNats& operator=(const MockNats&) = delete;
  ~MockNats();

  [[nodiscard]] RawNats accept() const;

  const std::uint16_t port = free_port();

 private:
  int descriptor_;
};

}  // namespace psgate::tests
