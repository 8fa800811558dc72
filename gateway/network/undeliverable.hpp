// What either end of a message channel does with a message that can go no further.
#pragma once

#include "broker/transaction.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::network {

enum class Fate { dead_lettered, discarded };

// Sends an exception report too, if one was asked for. A failure means that the channel must stop.
[[nodiscard]] Result<Fate> dispose_of(broker::Transaction& transaction, const broker::ChannelDefinition& channel,
                                      const broker::Entry& message, const broker::Address& to, const Error& cause,
                                      log::Throttle& log);

}  // namespace psgate::gateway::network
