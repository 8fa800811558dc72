// Hex and base64, and finding an MQ header that is written in one of them.
#pragma once

#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {

inline constexpr std::size_t shortest_wrapped_line = 60;

struct Hex {
  static constexpr std::string_view form = "hex", separators = " \t:-,";
  static constexpr std::size_t group_size = 2;

  static bool is_symbol(char c) { return is_hex(c); }
  static Bytes decode(std::string_view digits);
  // Unlike a number, a word, a time or a UUID.
  static bool is_convincing(std::string_view line);
};

struct Base64 {
  static constexpr std::string_view form = "base64", separators{};
  static constexpr std::size_t group_size = 4;

  // With those of the alphabet for URLs.
  static bool is_symbol(char c) { return is_alphanumeric(c) || is_one_of(c, "+/=-_"); }
  static Bytes decode(std::string_view symbols);
  // Unlike a word, a path or name=value.
  static bool is_convincing(std::string_view line);
};

template <class Code>
[[nodiscard]] bool is_coded(std::string_view line) {
  return std::ranges::all_of(line, [](char c) { return Code::is_symbol(c) || is_one_of(c, Code::separators); }) &&
         std::ranges::any_of(line, Code::is_symbol) && !line.starts_with("--");
}

// The first bytes for which the text stands: enough to tell an MQ header by.
[[nodiscard]] Bytes decode_start(std::string_view text, bool in_hex);

struct CodedHeader {
  std::size_t offset;
  bool in_hex;
};
[[nodiscard]] std::optional<CodedHeader> find_sure_header(std::string_view text);

// Whether a group of hex digits starts at the offset, and one of the same width comes before it.
[[nodiscard]] bool continues_groups(std::string_view line, std::size_t offset);

// Whether the bytes are too much like text, in UTF-8 or EBCDIC, to be what an id or a hash decodes to.
[[nodiscard]] bool reads_as_text(ByteView bytes);

}  // namespace psgate::codec::dump
