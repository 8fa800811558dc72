// Moves a worker's messages exactly once, with a sync record that commits with each batch on the other queue manager.
#pragma once

#include "gateway/link/worker.hpp"

namespace psgate::gateway::link {

// Runs on the worker's thread until something fails. Ending the connection then backs out what was under way.
[[nodiscard]] Status move_batches(Worker& worker, client::Connection& connection);

}  // namespace psgate::gateway::link
