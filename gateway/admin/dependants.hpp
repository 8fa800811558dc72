// What would stop working, or be lost, if an object were deleted.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// A clause for each, with no capital or full stop. The last counts the rest, if there are many or the caller may not
// display some.
[[nodiscard]] std::vector<std::string> dependants_of(const Request& request, const broker::Definition& object);

// The keys of the authority records whose profile is the object's very name.
[[nodiscard]] std::vector<std::string> records_on(const broker::Catalog& catalog, const broker::Definition& object);

}  // namespace psgate::gateway::admin
