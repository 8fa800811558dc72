// Reads a rules table as people write it for runmqdlq.
#pragma once

#include "gateway/tools/rules.hpp"

namespace psgate::gateway::tools {

struct TableFault {
  std::size_t line = 1, column = 1;
  std::string detail;  // Safe for a terminal.
};

// A failure has the first fault of each entry that has one.
[[nodiscard]] tl::expected<Rules, std::vector<TableFault>> read_rules_table(std::string_view text);

}  // namespace psgate::gateway::tools
