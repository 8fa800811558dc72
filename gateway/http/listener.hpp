// HTTP/1.1 and HTTPS, on the broker's thread.
#pragma once

#include "gateway/clients.hpp"
#include "gateway/event_loop.hpp"
#include "gateway/http/options.hpp"

namespace psgate::gateway::http {

class Listener {
 public:
  // Throws std::runtime_error, naming the cause, if it cannot or must not listen there.
  Listener(EventLoop& loop, Clients& clients, const Options& options);
  ~Listener();

  [[nodiscard]] Endpoint address() const;

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace psgate::gateway::http
