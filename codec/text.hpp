// Small helpers for bytes and text. Decoded text is UTF-8 everywhere in psgate.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace psgate::codec {

using Bytes = std::string;
using ByteView = std::string_view;

template <std::size_t Size>
using ByteArray = std::array<std::uint8_t, Size>;

template <std::size_t Size>
[[nodiscard]] ByteView view_of(const ByteArray<Size>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), Size};
}

[[nodiscard]] std::string to_hex(ByteView bytes);
[[nodiscard]] std::optional<Bytes> from_hex(std::string_view digits);

// Control characters, reordering marks and bytes that are not UTF-8 become escapes, so that a message's text cannot
// drive a terminal or forge a log line.
[[nodiscard]] std::string printable(std::string_view text);

// In quotes, and shortened if long: for a user's value inside an error message.
[[nodiscard]] std::string quoted(std::string_view text);

// MQ's text ends at a NUL, and is padded with blanks.
[[nodiscard]] std::string_view trim_padding(std::string_view text);

[[nodiscard]] std::string_view trim_space(std::string_view text);

[[nodiscard]] constexpr bool is_printable_ascii(std::string_view text) {
  for (const char byte : text) {
    if (byte < ' ' || byte > '~') return false;
  }
  return true;
}

[[nodiscard]] constexpr std::size_t padded_to_word(std::size_t size) { return (size + 3) & ~std::size_t{3}; }

// Nothing unless the whole text is one number that fits.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace psgate::codec
