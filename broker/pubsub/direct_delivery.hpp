// Behind the gate: a publication for subscriptions that the gateway has chosen itself.
#pragma once

#include "broker/submission.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

// Returns their number. Nothing is retained, and nothing goes to other gateways.
[[nodiscard]] Result<std::size_t> deliver_directly(UnitOfWork& unit, Entry original, const ToSubscriptions& to);

}  // namespace psgate::broker
