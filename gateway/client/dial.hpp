#pragma once

#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {

struct Destination {
  std::vector<Endpoint> addresses{Endpoint()};
  std::optional<tls::Files> tls;
  Patience patience;
};

// Connects at the first address where the queue manager is serving. One that refuses the user ends the search.
[[nodiscard]] Result<std::unique_ptr<Connection>> dial(const Destination& destination, const Options& options);

}  // namespace psgate::gateway::client
