// How the log reaches standard error. A command writes each line as it comes; a gateway must not wait for that.
#pragma once

#include <cstddef>
#include <string_view>

namespace psgate::gateway::log {

// From now on, lines are queued for another thread to write, and dropped if it cannot. Those that wait are written
// before the process exits, unless nobody reads them.
void write_in_background();
[[nodiscard]] std::size_t lines_dropped();

// A line with no time or level, in its turn.
void write_bare(std::string_view line);

}  // namespace psgate::gateway::log
