#pragma once

#include <algorithm>
#include <string_view>

namespace psgate::gateway::admin {

// Whether it is one of the blank-separated words.
[[nodiscard]] constexpr bool is_among(std::string_view word, std::string_view words) {
  for (std::size_t end = 0; !words.empty(); words.remove_prefix(std::min(end + 1, words.size()))) {
    end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
  }
  return false;
}

}  // namespace psgate::gateway::admin
