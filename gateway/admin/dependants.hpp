// What would stop working, or be lost, if an object were deleted.
#pragma once

#include "gateway/admin/context.hpp"

namespace psgate::gateway::admin {

// A clause for each, with no capital or full stop. If there are many, the last counts the rest.
[[nodiscard]] std::vector<std::string> dependants_of(const Context& gateway, const broker::Definition& object);

}  // namespace psgate::gateway::admin
