// The parts of a gateway that administrators can see and command.
#pragma once

#include "gateway/mqi/applications.hpp"
#include "gateway/pubsub/processing.hpp"

namespace psgate::gateway {
namespace link {
class Links;
}
namespace network {
class MessageChannels;
}
namespace mediation {
class Mediations;
}
namespace nats {
class Backbone;
}

namespace admin {

struct Context {
  broker::Broker& broker;
  Applications& applications;
  const CommandCounts& command_counts;
  log::Throttle& log;
  std::function<Status()> reload_certificates;           // Empty if there is no TLS.
  nats::Backbone* backbone = nullptr;                    // Null without --nats.
  link::Links* links = nullptr;                          // Null unless the gateway is serving.
  network::MessageChannels* message_channels = nullptr;  // Set before any command runs.
  mediation::Mediations* mediations = nullptr;           // Likewise.
  broker::WallTime started = broker.scheduler().now();
  std::optional<Endpoint> listening;  // Nothing unless the gateway is serving.
  broker::WallTime listening_since{};
  broker::Task write_statistics;  // Ends their interval now.
};

}  // namespace admin
}  // namespace psgate::gateway
