// Accepts TCP connections and gives each a Channel.
#pragma once

#include "gateway/clients.hpp"
#include "gateway/endpoint.hpp"
#include "gateway/event_loop.hpp"
#include "gateway/tls.hpp"

namespace psgate::gateway {

struct ListenerOptions {
  Endpoint address;
  bool allow_anonymous = false;  // Whether to listen beyond loopback although there are no users.
  tls::Files tls;                // With a certificate, clients may use TLS on the same port.
};

// Destroying it ends its connections, and backs out their work.
class Listener {
 public:
  // Throws std::runtime_error, naming the cause, if it cannot or must not listen there.
  Listener(EventLoop& loop, Clients& clients, const ListenerOptions& options);
  ~Listener();

  // With the port that the system chose, if 0 was asked for.
  [[nodiscard]] Endpoint address() const;

  void stop_accepting();
  // Whether any connection has work under way, or has made a call since this was last asked.
  [[nodiscard]] bool has_been_busy();

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace psgate::gateway
