// The services that mediations ask, reached by NATS's request and reply.
#pragma once

#include "gateway/mediation/exchange.hpp"

namespace psgate::gateway::nats {

class Bus;

// The bus must outlast the result.
[[nodiscard]] mediation::Services services_on(Bus& bus);

}  // namespace psgate::gateway::nats
