// One connection to one NATS server, from its greeting on: bytes in, bytes and messages out, with TLS if need be.
#pragma once

#include <deque>

#include "gateway/nats/login.hpp"
#include "gateway/runtime/tls.hpp"

namespace psgate::gateway::nats {

// What all of a gateway's connections have in common.
struct Terms {
  Login login;
  std::string inbox;                // Subjects that start with this, and have one more token, are subscribed to.
  std::optional<tls::Context> tls;  // If it is a must. Otherwise it is used when a server demands it.
};

struct Outgoing {
  std::string line;
  std::shared_ptr<const std::string> payload;
};

class Wire {
 public:
  struct Arrivals {
    std::vector<Message> messages;
    std::string denial;  // Of the last thing that the user lacked permission for. The connection goes on.
  };

  Wire(const Terms& terms, const Url& url) : terms_(terms), url_(url) {}

  // A failure ends the connection.
  [[nodiscard]] codec::Result<Arrivals> receive(codec::ByteView bytes);
  // The next part of what there is to write. Empty if there is nothing.
  [[nodiscard]] codec::Result<codec::Bytes> take_output();

  // Zero until the server has accepted the login. It can change later, to the account's own limit.
  [[nodiscard]] std::size_t max_payload() const { return stage_ == Stage::open ? info_.max_payload : 0; }
  // These two are for when it has.
  void send(Outgoing message) { waiting_.push_back(std::move(message)); }
  void ping() { owes_ping_ = true; }

 private:
  enum class Stage { greeting, securing, logging_in, open };

  [[nodiscard]] codec::Status on_greeting();
  [[nodiscard]] codec::Result<codec::Bytes> decrypt(codec::ByteView bytes);
  [[nodiscard]] codec::Status log_in();

  const Terms& terms_;
  const Url& url_;
  Stage stage_ = Stage::greeting;
  Info info_;
  Parser parser_;
  std::optional<tls::Session> tls_;
  std::deque<Outgoing> waiting_;
  bool owes_ping_ = false, owes_pong_ = false;
};

}  // namespace psgate::gateway::nats
