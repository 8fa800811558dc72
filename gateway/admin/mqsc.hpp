// Runs MQSC against the broker.
#pragma once

#include "broker/broker.hpp"
#include "gateway/admin/mqsc_syntax.hpp"

namespace psgate::gateway::mqsc {

// Runs each DEFINE and ALTER that it can, and returns the faults of the rest. A script is run at every start, so an
// object that DEFINE finds already there is left as it is, unless the command says REPLACE.
[[nodiscard]] std::vector<Fault> run_script(broker::Broker& broker, std::string_view script);

}  // namespace psgate::gateway::mqsc
