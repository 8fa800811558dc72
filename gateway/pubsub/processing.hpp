// One command from start to end: running it, answering it, and deciding what becomes of it if either fails.
#pragma once

#include "broker/transaction.hpp"
#include "gateway/events/events.hpp"

namespace psgate::gateway {

class Announcer;

enum class Verdict { done, retry_later, catching_up };

// Since the start, by the names of the dialect and of the result, which are literals.
using CommandCounts = std::map<std::pair<std::string_view, std::string_view>, std::uint64_t>;

// The entry has been taken from the queue in this transaction. Commit if done, and back out to retry later. If it is
// catching up, roll back, and process it again with the same CatchUp when that is ready.
[[nodiscard]] Verdict process_command(broker::Transaction& transaction, broker::CatchUp& catch_up, Announcer& announcer,
                                      const broker::Entry& entry, const std::string& queue, CommandCounts& counts,
                                      events::Events& events);

}  // namespace psgate::gateway
