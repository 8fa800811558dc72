// The settings of a gateway that are not MQSC attributes.
#pragma once

#include <chrono>

#include "broker/limits.hpp"
#include "broker/store/location.hpp"

namespace psgate::gateway {

// Each is for all connections together.
struct ClientLimits {
  std::size_t connections = 10'000;
  std::size_t handles = 250'000;
  broker::Limits broker;
  std::size_t buffer_memory = std::size_t{256} << 20;
  // For a handshake; and for sending a call or taking a reply, with more for a large one.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
};

struct ServerOptions {
  broker::store::Location store;  // Its folder holds the overflow even if the store is elsewhere.
  std::string q_mgr;
  std::string group;                        // The queue sharing group, if any. It needs the two above.
  std::int64_t max_store_size = INT64_MAX;  // And, apart, of the overflow.
  std::size_t body_memory = std::size_t{64} << 20;
  ClientLimits clients;
  std::chrono::milliseconds quiesce_timeout = std::chrono::seconds(5);
};

}  // namespace psgate::gateway
