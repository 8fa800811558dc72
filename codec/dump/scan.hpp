// What the readers share for taking text apart. A `take` function removes what it returns from its argument.
#pragma once

#include <algorithm>

#include "codec/text.hpp"

namespace psgate::codec::dump {

inline constexpr std::size_t npos = std::string_view::npos;
inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD", no_break_space = "\xC2\xA0";

constexpr bool is_one_of(char c, std::string_view characters) { return characters.find(c) != npos; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_hex(char c) { return is_digit(c) || (c >= 'A' && c <= 'F') || (c >= 'a' && c <= 'f'); }
constexpr bool is_printable(char c) { return c >= ' ' && c <= '~'; }
constexpr bool is_quote(char c) { return is_one_of(c, "'\"`"); }
constexpr bool is_control(char c) { return c >= '\0' && c < ' ' && !is_one_of(c, "\t\r\n"); }

constexpr std::string_view take(std::string_view& text, std::size_t size) {
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(taken.size());
  return taken;
}

constexpr std::string_view take_while(std::string_view& text, auto wanted) {
  return take(text, static_cast<std::size_t>(std::ranges::find_if_not(text, wanted) - text.begin()));
}

constexpr std::string_view take_last_while(std::string_view& text, auto wanted) {
  std::size_t kept = text.size();
  while (kept > 0 && wanted(text[kept - 1])) --kept;
  const std::string_view taken = text.substr(kept);
  text.remove_suffix(taken.size());
  return taken;
}

constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns how many. Web pages and mail programs turn blanks into no-break spaces.
std::size_t take_blanks(std::string_view& text);
std::string_view take_word(std::string_view& text);
// Without its margin and its line end.
std::string_view take_line(std::string_view& text);
// The same, after any lines that are blank or hold only quoting.
std::string_view take_filled_line(std::string_view& text);

// Without indentation and a mail program's quoting.
[[nodiscard]] std::string_view without_margin(std::string_view line);
[[nodiscard]] std::string_view trimmed(std::string_view text);

// `part` must be a view into `text`.
[[nodiscard]] inline std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.data() - text.data());
}

[[nodiscard]] std::string in_small_letters(std::string_view text);
[[nodiscard]] bool has_any(std::string_view text, std::initializer_list<std::string_view> parts);
// Counted from 1.
[[nodiscard]] std::size_t line_at(std::string_view text, std::size_t offset);
// Whether the line is a shell's prompt, or a fence of Markdown or a wiki: what stands around a dump but not in prose.
[[nodiscard]] bool is_frame(std::string_view line);

// Appends the bytes of the pairs of hex digits with which the text starts.
void take_hex(std::string_view& text, Bytes& bytes);
[[nodiscard]] bool has_hex_run(std::string_view text, std::size_t digits);
[[nodiscard]] std::optional<std::uint64_t> parse_digits(std::string_view digits, int radix);

}  // namespace psgate::codec::dump
