// Lists of words that are separated by blanks.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace psgate::gateway::admin {

// Removes the first, and gives it.
[[nodiscard]] constexpr std::string_view take_word(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return word;
}

[[nodiscard]] constexpr bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (take_word(words) == word) return true;
  }
  return false;
}

[[nodiscard]] inline std::vector<std::string_view> words_of(std::string_view words) {
  std::vector<std::string_view> all;
  while (!words.empty()) all.push_back(take_word(words));
  return all;
}

}  // namespace psgate::gateway::admin
