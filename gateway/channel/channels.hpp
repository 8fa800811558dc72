// What the channels of one queue manager have in common.
#pragma once

#include "broker/broker.hpp"
#include "gateway/channel/agent.hpp"
#include "gateway/channel/buffers.hpp"
#include "gateway/events/events.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway {

struct Channels {
  broker::Broker& broker;
  events::Events& events;
  log::Throttle& log;
  const std::vector<ChannelType*> types;
  const std::size_t most_connections;
  // For a handshake; and for sending a call or taking a reply, with more for a large one.
  const broker::Duration timeout;
  Buffers buffers;
  std::size_t connections = 0;
};

}  // namespace psgate::gateway
