// Applications that reach a Rig through the channel protocol.
#pragma once

#include <span>

#include "fuzz/rig.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::fuzz {

using Connection = std::unique_ptr<gateway::client::Connection>;

// While a call waits, time passes. Every call must be answered, unless the channel ends or the disk has stopped.
[[nodiscard]] codec::Result<Connection> connect(Rig& rig, gateway::client::Options options);

// Requires that all that is on the queues can be browsed, that it survives a restart, and that it can then be got.
void check_arrivals(Rig& rig, std::span<const std::string_view> queues);

}  // namespace psgate::fuzz
