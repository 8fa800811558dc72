// Accepts TCP connections and gives each a Channel.
#pragma once

#include "broker/broker.hpp"
#include "gateway/endpoint.hpp"
#include "gateway/event_loop.hpp"

namespace psgate::gateway {

struct ListenerOptions {
  Endpoint address;
  bool allow_anonymous = false;  // Whether to listen beyond loopback although callers are not authenticated.
  std::size_t max_connections = 10'000;
};

// Destroying it ends its connections, and backs out their work.
class Listener {
 public:
  // Throws std::runtime_error, naming the cause, if it cannot or must not listen there.
  Listener(EventLoop& loop, broker::Broker& broker, const ListenerOptions& options);
  ~Listener();

  // With the port that the system chose, if 0 was asked for.
  [[nodiscard]] Endpoint address() const;

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace psgate::gateway
