// Taking typed values out of a user's JSON. All of these throw std::invalid_argument, naming the key.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "codec/inspect/json_parts.hpp"

namespace psgate::codec::inspect {

template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> why, Args&&... args) {
  throw std::invalid_argument(fmt::format(why, std::forward<Args>(args)...));
}

template <class T>
T unwrap(Result<T> result) {
  if (!result) reject("{}", describe(result.error()));
  return std::move(*result);
}

template <class Number = std::int32_t>
Number as_number(const json::value& value, std::string_view key) {
  json::error_code error;
  const auto number = value.to_number<Number>(error);
  if (error) reject("{} must be a whole number of at most {} bits", key, 8 * sizeof(Number));
  return number;
}

inline std::string as_text(const json::value& value, std::string_view key) {
  if (!value.is_string()) reject("{} must be a string", key);
  return std::string(value.get_string());
}

inline Bytes as_hex(const json::value& value, std::string_view key) {
  auto bytes = from_hex(as_text(value, key));
  if (!bytes) reject("{} must be pairs of hex digits", key);
  return std::move(*bytes);
}

inline const json::array& as_array(const json::value& value, std::string_view key) {
  if (!value.is_array()) reject("{} must be an array", key);
  return value.get_array();
}

// A key that is not listed would be ignored, and is most likely misspelt.
inline const json::object& as_object(const json::value& value, std::string_view key,
                                     std::initializer_list<std::string_view> known = {}) {
  if (!value.is_object()) reject("{} must be an object", key);
  for (const auto& member : value.get_object()) {
    const std::string_view name = member.key();
    if (known.size() > 0 && std::ranges::count(known, name) == 0)
      reject("{} has the unknown key {}", key, codec::quoted(name));
  }
  return value.get_object();
}

inline const json::value& required(const json::object& object, std::string_view key) {
  const json::value* value = object.if_contains(key);
  if (value == nullptr) reject("{} is missing", key);
  return *value;
}

}  // namespace psgate::codec::inspect
