// What the client connections of one queue manager have in common.
#pragma once

#include "broker/broker.hpp"
#include "gateway/channel/buffers.hpp"
#include "gateway/log.hpp"
#include "gateway/server_options.hpp"

namespace psgate::gateway {

struct Clients {
  Clients(broker::Broker& broker, const ClientLimits& limits)
      : broker(broker), limits(limits), buffers(broker.scheduler, limits.buffer_memory, limits.timeout) {}

  broker::Broker& broker;
  const ClientLimits limits;
  Buffers buffers;
  log::Throttle log;
  std::size_t connections = 0, handles = 0;
};

}  // namespace psgate::gateway
