// Reading runmqsc's output as a script would.
#pragma once

#include <gmock/gmock.h>

namespace psgate::gateway {

// Each KEYWORD(value) of the list is there.
MATCHER_P(Shows, list, "") {  // NOLINT(readability-identifier-naming)
  for (std::string_view rest = list; !rest.empty();) {
    const std::string item(rest.substr(0, rest.find(')') + 1));
    rest.remove_prefix(std::min(rest.size(), item.size() + 1));
    if (arg.find(" " + item) != std::string::npos) continue;
    *result_listener << "lacks " << item;
    return false;
  }
  return true;
}

// The first.
inline std::string value_shown(const std::string& output, const std::string& keyword) {
  const std::string rest = output.substr(output.find(" " + keyword + "(")).substr(keyword.size() + 2);
  return rest.substr(0, rest.find(')'));
}

}  // namespace psgate::gateway
