// MQSC as people write it for runmqsc, read into keywords and values.
#pragma once

#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

namespace psgate::gateway::mqsc {

struct Place {
  std::size_t line = 1, column = 1;
};

struct Fault {
  Place place;
  std::string detail;
};

// KEYWORD or KEYWORD(value, ...). The keyword, and any value that was not quoted, is in upper case.
struct Term {
  Place place;
  std::string keyword;
  std::optional<std::vector<std::string>> values;
};

// Never empty.
using Statement = std::vector<Term>;

// A statement that cannot be read does not hide those after it.
[[nodiscard]] std::vector<tl::expected<Statement, Fault>> parse(std::string_view script);

}  // namespace psgate::gateway::mqsc
