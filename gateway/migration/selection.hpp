// Which queues' messages are copied.
#pragma once

#include "gateway/migration/source.hpp"

namespace psgate::gateway::migration {

// Reports those that hold messages and are left: as a fault if applications would miss them.
[[nodiscard]] Queues queues_to_copy(const Inventory& source, const Options& options, Report& report);

}  // namespace psgate::gateway::migration
