#pragma once

#include "broker/selector/selector.hpp"

namespace psgate::broker::selector {

struct Token {
  enum class Kind { symbol, identifier, literal, end };  // Keywords are symbols, in upper case.

  Kind kind;
  std::size_t offset;
  std::string text;
  PropertyValue value;
};

// Ends with an `end` token.
[[nodiscard]] Result<std::vector<Token>> tokenize(std::string_view text);

[[nodiscard]] tl::unexpected<Error> syntax_error(std::size_t offset, std::string_view problem);

}  // namespace psgate::broker::selector
