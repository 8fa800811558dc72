// HTTP/1.1 and HTTPS, on the broker's thread.
#pragma once

#include "gateway/admin/context.hpp"
#include "gateway/http/options.hpp"
#include "gateway/runtime/event_loop.hpp"

namespace psgate::gateway::http {

class Listener {
 public:
  // Throws std::runtime_error, naming the cause, if it cannot or must not listen there.
  Listener(EventLoop& loop, admin::Context& gateway, const Options& options);
  ~Listener();

  [[nodiscard]] Endpoint address() const;
  // Reads the files of Options::tls again, if there are any. The old ones stay if that fails.
  [[nodiscard]] Status reload_certificates();

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace psgate::gateway::http
