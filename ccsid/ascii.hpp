// Finds ASCII a word at a time. Private to this library.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace psgate::ccsid {

inline constexpr std::size_t word_size = sizeof(std::uint64_t);

[[nodiscard]] constexpr std::uint64_t in_each_byte(std::uint8_t byte) {
  return byte * std::uint64_t{0x0101010101010101};
}
inline constexpr std::uint64_t high_bits = in_each_byte(0x80);

[[nodiscard]] inline std::uint64_t word_at(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, word_size);
  return word;
}

// How many bytes of ASCII begin the word.
[[nodiscard]] inline std::size_t ascii_in_word(const char* at) {
  const std::uint64_t bits = word_at(at) & high_bits;
  const int clear = std::endian::native == std::endian::little ? std::countr_zero(bits) : std::countl_zero(bits);
  return static_cast<std::size_t>(clear) / 8;
}

// `marks` takes a word, and sets the high bit of some byte if any of them is unwanted.
[[nodiscard]] bool has_no_marks(std::string_view text, auto marks) {
  if (text.size() < word_size) {
    std::uint64_t word = in_each_byte(' ');
    for (const char byte : text) word = word << 8 | static_cast<std::uint8_t>(byte);
    return (marks(word) & high_bits) == 0;
  }
  const char* const last_word = text.data() + text.size() - word_size;
  for (const char* at = text.data(); at < last_word; at += word_size) {
    if ((marks(word_at(at)) & high_bits) != 0) return false;
  }
  return (marks(word_at(last_word)) & high_bits) == 0;
}

[[nodiscard]] inline bool is_all_ascii(std::string_view text) {
  return has_no_marks(text, [](std::uint64_t word) { return word; });
}

[[nodiscard]] inline bool is_all_printable_ascii(std::string_view text) {
  return has_no_marks(text,
                      [](std::uint64_t word) { return word | (word - in_each_byte(' ')) | (word + in_each_byte(1)); });
}

}  // namespace psgate::ccsid
