// One command from start to end: running it, answering it, and deciding what becomes of it if either fails.
#pragma once

#include "broker/unit_of_work.hpp"

namespace psgate::gateway {

enum class Verdict { done, retry_later };

// The entry has been taken from the queue in this unit of work. Commit if done; otherwise back out.
[[nodiscard]] Verdict process_command(broker::UnitOfWork& unit, const broker::Entry& entry, const std::string& queue);

}  // namespace psgate::gateway
