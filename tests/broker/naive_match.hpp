// Both wildcard schemes as their definitions read, with no thought for speed.
#pragma once

#include <string_view>

namespace psgate::broker {

// Each level of both arguments ends in a slash.
inline bool closed_levels_match(std::string_view pattern, std::string_view topic) {
  if (pattern.empty()) return topic.empty();
  const auto first = [](std::string_view text) { return text.substr(0, text.find('/') + 1); };
  const std::string_view wanted = first(pattern), rest = pattern.substr(wanted.size()), level = first(topic);
  if (wanted == "#/" && closed_levels_match(rest, topic)) return true;
  if (topic.empty() || (wanted != "#/" && wanted != "+/" && wanted != level)) return false;
  return closed_levels_match(wanted == "#/" ? pattern : rest, topic.substr(level.size()));
}

inline bool levels_match(const std::string& pattern, const std::string& topic) {
  return closed_levels_match(pattern + '/', topic + '/');
}

// For ASCII only.
inline bool characters_match(std::string_view pattern, std::string_view topic) {
  if (pattern.empty()) return topic.empty();
  if (pattern[0] == '*') {
    return characters_match(pattern.substr(1), topic) || (!topic.empty() && characters_match(pattern, topic.substr(1)));
  }
  const std::size_t size = pattern[0] == '%' ? 2 : 1;
  return !topic.empty() && (pattern[0] == '?' || pattern[size - 1] == topic[0]) &&
         characters_match(pattern.substr(size), topic.substr(1));
}

}  // namespace psgate::broker
