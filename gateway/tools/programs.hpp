// Starts programs, and learns how they ended.
#pragma once

#include <sys/types.h>

#include "gateway/tools/command_line.hpp"

namespace psgate::gateway::tools {

// Looks in PATH for a name with no slash. The program has this one's environment, output and errors, but no input and
// no other file. It leads a process group, so that Ctrl-C at the terminal does not reach it.
[[nodiscard]] codec::Result<pid_t> start_program(const CommandLine& command);

struct Ending {
  bool is_good;
  std::string text;  // "ended with status 3"
};
// Nothing while it is running. An ending is given only once.
[[nodiscard]] std::optional<Ending> ending_of(pid_t program);

// Sends SIGTERM to it, and to what it has started.
void terminate_program(pid_t program);

}  // namespace psgate::gateway::tools
