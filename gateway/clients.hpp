// What the client connections of one queue manager have in common.
#pragma once

#include "broker/broker.hpp"
#include "gateway/channel/buffers.hpp"
#include "gateway/log.hpp"
#include "gateway/security/authenticator.hpp"
#include "gateway/server_options.hpp"

namespace psgate::gateway {

struct Application;
namespace link {
class Links;
}
namespace nats {
class Backbone;
}

struct Clients {
  Clients(broker::Broker& broker, const ClientLimits& limits, Offload offload)
      : broker(broker),
        limits(limits),
        buffers(broker.scheduler, limits.buffer_memory, limits.timeout),
        offload(std::move(offload)),
        authenticator(broker, this->offload) {}

  // Closes the connections of the applications that are picked. Returns how many those were.
  std::size_t cut_off(std::string_view cause, const std::function<bool(const Application&)>& pick);

  broker::Broker& broker;
  const ClientLimits limits;
  Buffers buffers;
  const Offload offload;
  Authenticator authenticator;
  log::Throttle log;
  std::map<broker::SessionId, Application*> applications;
  bool allow_anonymous = false;                 // Whether other hosts are trusted as loopback is.
  std::function<Status()> reload_certificates;  // Empty if there is no TLS.
  nats::Backbone* backbone = nullptr;           // Null without --nats.
  link::Links* links = nullptr;                 // Null unless the gateway is serving.
  std::size_t connections = 0, handles = 0;
};

}  // namespace psgate::gateway
