// Bytes as a list of numbers: the arrays of C, Java, Go and Rust, in hex or in signed or unsigned decimal.
#include "codec/dump/source_text.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::string_view openers = "[{(", closers = "]})";

void skip_separators(Input& input) {
  for (;;) {
    input.skip_any_of(" \t\r\n>,");
    if (input.skip_if("(byte)") || input.skip_if(no_break_space)) continue;
    const std::string_view end = input.skip_if("/*") ? "*/" : input.skip_if("//") ? "\n" : "";
    if (end.empty()) return;
    while (!input.at_end() && !input.skip_if(end)) input.skip(1);
  }
}

std::optional<char> parse_byte(std::string_view word) {
  const bool negative = take_prefix(word, "-");
  for (const std::string_view suffix : {"u8", "i8", "U", "u"}) {
    if (word.ends_with(suffix)) word.remove_suffix(suffix.size());
  }
  const bool hex = take_prefix(word, "0x") || take_prefix(word, "0X");
  const auto value = parse_digits(word, hex ? 16 : 10);
  if (!value || *value > (negative ? 0x80U : 0xFFU)) return std::nullopt;
  return static_cast<char>(negative ? 0 - *value : *value);
}

void read_array(Input& input, Draft& draft) {
  draft.message.form = "byte array";
  const bool bracketed = input.skip_if("[") || input.skip_if("{") || input.skip_if("(");
  std::size_t line = input.line_number();
  while (!draft.failed()) {
    skip_separators(input);
    std::string_view ahead = input.peek(16);
    if (ahead.empty()) {
      if (bracketed) draft.fail(line, "the array has no closing bracket; is it cut?");
      return;
    }
    if (is_one_of(ahead[0], closers)) return input.skip(1);
    const bool on_new_line = line != input.line_number();
    line = input.line_number();
    const std::string_view word = take_while(ahead, [](char c) { return is_alphanumeric(c) || is_one_of(c, "-.:"); });
    if (const auto byte = parse_byte(word)) {
      draft.append({&*byte, 1}, line);
      input.skip(word.size());
    } else if (!bracketed && on_new_line && !word.starts_with("0x")) {
      return;
    } else {
      draft.fail(line, fmt::format("expected a byte at {}", quoted(input.peek(16))));
    }
  }
}

// Text is full of lists of numbers. One counts if it has hex, is all there is on its line, or holds an MQ header.
bool is_array(std::string_view text, bool stands_alone) {
  constexpr std::size_t shortest_in_hex = 2, shortest_in_decimal = 8;
  const Bytes bytes = try_value(text, read_array).message.data;
  if (starts_as_mq_structure(bytes)) return true;
  if (text.starts_with('(') || (!is_one_of(text[0], openers) && text.substr(0, 5).find(',') == npos)) return false;
  const bool in_hex = text.substr(0, trial_size).find("0x") != npos;
  if (in_hex) return bytes.size() >= shortest_in_hex;
  return stands_alone && bytes.size() >= shortest_in_decimal;
}

std::optional<std::size_t> find_array(std::string_view text) {
  const auto [line, margin] = preamble_of(text);
  const std::string_view start = line.substr(margin);
  if (!start.empty() && (is_digit(start[0]) || start[0] == '-') && start.substr(0, 5).find_first_of(", ") != npos &&
      is_array(text.substr(margin), false)) {
    return margin;
  }
  for (std::size_t at = line.find_first_of(openers); at != npos; at = line.find_first_of(openers, at + 1)) {
    if (is_array(text.substr(at), at == margin || line[at] == '{')) return at;
  }
  return std::nullopt;
}

}  // namespace

const Layout array_layout = layout_of_values<find_array, read_array>();

}  // namespace psgate::codec::dump
