#pragma once

#include "broker/objects/definitions.hpp"

namespace psgate::broker {

// The SYSTEM.* objects that applications expect to find. Any that is missing is defined at start-up.
[[nodiscard]] std::vector<Definition> system_objects();

}  // namespace psgate::broker
