// From a process definition to a program's arguments, with no shell in between.
#pragma once

#include <vector>

#include "codec/error.hpp"

namespace psgate::gateway::tools {

struct Redirection {
  enum class Mode { read, write, append, copy };

  int descriptor;
  Mode mode;
  std::string target;  // A file or, for a copy, the digit of another descriptor.
};

struct CommandLine {
  std::vector<std::string> arguments;  // The first names the program.
  std::vector<Redirection> redirections;
  bool in_background = false;
};

// The words of APPLICID, then `trigger` as it is, then the words of ENVRDATA. Quotes, backslashes, redirections and a
// last & mean what they do in a shell. Anything else that only a shell could do is refused.
[[nodiscard]] codec::Result<CommandLine> command_line_of(std::string_view appl_id, std::string trigger,
                                                         std::string_view env_data);

}  // namespace psgate::gateway::tools
