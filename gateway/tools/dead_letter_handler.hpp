// Applies a rules table to the messages on a dead-letter queue, as runmqdlq does.
#pragma once

#include "gateway/tools/rules.hpp"
#include "gateway/tools/tool.hpp"

namespace psgate::gateway::tools {

struct Tally {
  std::size_t retried = 0, forwarded = 0, discarded = 0;
  std::size_t left = 0;  // On the queue, of those that were seen.
};

// Until the table's WAIT is over, or the operator stops it. Each move is one unit of work.
[[nodiscard]] Result<Tally> handle_dead_letters(client::Connection& connection, const Rules& rules,
                                                const Operator& user);
// Only browses, and tells what would be tried first for each message.
[[nodiscard]] Result<Tally> rehearse_dead_letters(client::Connection& connection, const Rules& rules,
                                                  const Operator& user);

}  // namespace psgate::gateway::tools
