// The escape for what NATS cannot carry in a subject or a header: % and two hex digits for each byte.
#pragma once

#include "codec/text.hpp"

namespace psgate::gateway::nats {

[[nodiscard]] inline std::string percent_escape(char byte) { return "%" + codec::to_hex({&byte, 1}); }

// Control characters and % are always escaped.
[[nodiscard]] inline std::string percent_encode(std::string_view text, std::string_view also = {}) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_plain = byte >= ' ' && byte != 0x7F && byte != '%' && also.find(character) == std::string_view::npos;
    encoded += is_plain ? std::string(1, character) : percent_escape(character);
  }
  return encoded;
}

// A % that starts no escape stands for itself.
[[nodiscard]] inline std::string percent_decode(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const auto byte = text.size() >= 3 && text.front() == '%' ? codec::from_hex(text.substr(1, 2)) : std::nullopt;
    decoded += byte ? byte->front() : text.front();
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace psgate::gateway::nats
