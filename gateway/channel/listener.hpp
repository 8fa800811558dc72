// Accepts TCP connections, makes those that message channels ask for, and gives each a Channel.
#pragma once

#include "gateway/channel/channels.hpp"
#include "gateway/channel/outgoing_call.hpp"
#include "gateway/runtime/endpoint.hpp"
#include "gateway/runtime/event_loop.hpp"
#include "gateway/runtime/tls.hpp"
#include "gateway/security/admission.hpp"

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
  Listener(EventLoop& loop, Channels& channels, const Admission& admission, const ListenerOptions& options);
  ~Listener();

  // With the port that the system chose, if 0 was asked for.
  [[nodiscard]] Endpoint address() const;

  // With TLS, it shows the certificate of ListenerOptions::tls, and trusts the authorities there.
  void dial(const OutgoingCall& call);
  void stop_accepting();
  // Reads the files of ListenerOptions::tls again, if there are any. The old ones stay if that fails.
  [[nodiscard]] Status reload_certificates();
  // Whether any connection has work under way, or has made a call since this was last asked.
  [[nodiscard]] bool has_been_busy();

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace psgate::gateway
