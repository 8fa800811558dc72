// The syntax of an MQRFH's NameValueString.
#pragma once

#include <span>
#include <vector>

#include "codec/error.hpp"

namespace psgate::codec {

struct NameValue {
  std::string name, value;

  friend bool operator==(const NameValue&, const NameValue&) = default;
};

struct PlacedNameValue : NameValue {
  std::size_t position = 0;  // Of the name, in the UTF-8 text.
};

// An error's offset is a position in the text.
[[nodiscard]] Result<std::vector<PlacedNameValue>> parse_name_values(std::string_view text);
[[nodiscard]] std::string write_name_values(std::span<const NameValue> pairs);

}  // namespace psgate::codec
