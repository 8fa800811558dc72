// Moves a flow's messages exactly once, with a sync record that commits with each batch on the other queue manager.
#pragma once

#include "gateway/link/flow.hpp"

namespace psgate::gateway::link {

// MQRC_OUTCOME_PENDING.
inline constexpr auto batch_in_doubt = static_cast<Reason>(2124);

// Runs on the flow's thread until something fails. Ending the connection then backs out what was under way.
[[nodiscard]] Status ferry(Flow& flow, client::Connection& connection);

}  // namespace psgate::gateway::link
