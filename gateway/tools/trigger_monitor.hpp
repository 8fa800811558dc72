// Starts the program that each trigger message names, as runmqtrm does.
#pragma once

#include "gateway/tools/tool.hpp"

namespace psgate::gateway::tools {

struct MonitorSettings {
  std::string initiation_queue = "SYSTEM.DEFAULT.INITIATION.QUEUE";
  std::size_t most_programs = 256;   // In the background. The next trigger waits until one of them ends.
  std::optional<std::size_t> count;  // Of the messages after which it ends.
};

// When it is asked to stop, it waits for a program in the foreground; asked again, it terminates that. Programs in the
// background go on.
[[nodiscard]] Status monitor_triggers(client::Connection& connection, const MonitorSettings& settings,
                                      const Operator& user);

}  // namespace psgate::gateway::tools
