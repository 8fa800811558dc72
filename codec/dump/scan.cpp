#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {
namespace {

// Large files spend their time here, and from_hex() neither stops at the first other character nor appends.
constexpr auto hex_values = [] {
  std::array<std::int8_t, 256> values{};
  for (std::size_t code = 0; code < values.size(); ++code) {
    const auto c = static_cast<char>(code);
    values[code] = static_cast<std::int8_t>(is_digit(c) ? c - '0' : is_hex(c) ? (c | 0x20) - 'a' + 10 : -1);
  }
  return values;
}();

}  // namespace

std::size_t take_blanks(std::string_view& text) {
  std::size_t count = 0;
  while (take_prefix(text, " ") || take_prefix(text, "\t") || take_prefix(text, no_break_space)) ++count;
  return count;
}

std::string_view take_word(std::string_view& text) {
  take_blanks(text);
  return take_while(text, [](char c) { return !is_blank(c); });
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = take(text, text.find('\n'));
  take(text, 1);
  while (line.ends_with('\r')) line.remove_suffix(1);
  return without_margin(line);
}

std::string_view take_filled_line(std::string_view& text) {
  take_while(text, [](char c) { return is_one_of(c, " >\r\n"); });
  return take_line(text);
}

std::string_view without_margin(std::string_view line) {
  while (take_blanks(line) > 0 || take_prefix(line, ">") || take_prefix(line, "\f")) {
  }
  return line;
}

std::string_view trimmed(std::string_view text) {
  take_blanks(text);
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

std::string in_small_letters(std::string_view text) {
  std::string small(text);
  for (char& c : small) c = is_upper(c) ? static_cast<char>(c | 0x20) : c;
  return small;
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return text.find(part) != npos; });
}

std::size_t line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, offset), '\n'));
}

bool is_frame(std::string_view line) {
  return line.starts_with("$ ") || line.starts_with("# ") || line.ends_with('$') || line.ends_with('#') ||
         has_any(line, {"]$ ", "]# ", "~$ ", "~# ", "```", "~~~", "code]", "{code", "{noformat"});
}

void take_hex(std::string_view& text, Bytes& bytes) {
  std::size_t at = 0;
  for (; at + 1 < text.size(); at += 2) {
    const std::int8_t high = hex_values[static_cast<std::uint8_t>(text[at])];
    const std::int8_t low = hex_values[static_cast<std::uint8_t>(text[at + 1])];
    if (high < 0 || low < 0) break;
    bytes.push_back(static_cast<char>(high << 4 | low));
  }
  text.remove_prefix(at);
}

bool has_hex_run(std::string_view text, std::size_t digits) {
  for (; !text.empty(); take(text, 1)) {
    if (take_while(text, is_hex).size() >= digits) return true;
  }
  return false;
}

std::optional<std::uint64_t> parse_digits(std::string_view digits, int radix) {
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, radix);
  return error == std::errc() && stop == digits.data() + digits.size() ? std::optional(number) : std::nullopt;
}

}  // namespace psgate::codec::dump
