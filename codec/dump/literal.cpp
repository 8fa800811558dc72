// Strings with backslash escapes: Python's byte strings, and the strings of C, Java, JSON and Wireshark.
#include "codec/dump/digit_codes.hpp"
#include "codec/dump/source_text.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::string_view quotes = "'\"";

bool starts_byte_string(std::string_view text) { return text.starts_with("b'") || text.starts_with("b\""); }

void read_escape(Input& input, Draft& draft) {
  constexpr std::string_view letters = "abfnrtv\\'\"/?", meanings = "\a\b\f\n\r\t\v\\'\"/?";
  if (input.skip_if("\\\n") || input.skip_if("\\\r\n")) return;
  const std::string_view escape = input.peek(6).substr(1);
  const std::size_t line = input.line_number();
  std::string_view rest = escape;
  std::optional<std::uint64_t> value;
  if (take_prefix(rest, "x") || take_prefix(rest, "u")) {
    const std::size_t digits = escape[0] == 'x' ? 2 : 4;
    if (rest.size() >= digits) value = parse_digits(take(rest, digits), 16);
  } else if (!rest.empty() && is_one_of(rest[0], letters)) {
    value = meanings[letters.find(take(rest, 1)[0])];
  } else {
    std::string_view octal = rest.substr(0, 3);
    value = parse_digits(take(rest, take_while(octal, [](char c) { return c >= '0' && c <= '7'; }).size()), 8);
  }
  if (value == 0xFFFDU) return draft.fail(line, printed_as_text);
  if (!value || *value > 0xFF) {
    return draft.fail(line, fmt::format("the escape at {} does not stand for a byte", quoted(input.peek(6))));
  }
  const auto byte = static_cast<char>(*value);
  draft.append({&byte, 1}, line);
  input.skip(1 + escape.size() - rest.size());
}

// Without a quote, the line is the string.
void read_characters(Input& input, Draft& draft, std::optional<char> quote) {
  while (!draft.failed()) {
    std::string_view window = input.peek(trial_size);
    if (window.starts_with(replacement_character)) return draft.fail(input.line_number(), printed_as_text);
    if (window.empty() || is_one_of(window[0], "\r\n")) {
      if (quote) draft.fail(input.line_number(), "the string has no closing quote; is it cut?");
      return;
    }
    if (window[0] == quote) return input.skip(1);
    if (window[0] == '\\') {
      read_escape(input, draft);
    } else {
      std::string_view rest = window.substr(1);
      take_while(rest, [quote](char c) { return is_printable(c) && c != quote && c != '\\'; });
      window.remove_suffix(rest.size());
      draft.append(window, input.line_number());
      input.skip(window.size());
    }
  }
}

// Python joins byte strings on separate lines only in parentheses or after a backslash; in a log each is a message.
bool skip_to_next_part(Input& input, Draft& draft, bool joins_lines) {
  const std::string_view window = input.peek(longest_preamble);
  std::string_view ahead = window;
  const std::string between = take_glue(ahead, " \t\r\n>\\+");
  if (!joins_lines && between.find_first_of("\\+") == npos) return false;
  if (!starts_byte_string(ahead) && !ahead.starts_with('"')) {
    if (has_any(between, {"+"}))
      draft.fail(input.line_number(), "the string is joined to something that is not a string");
    return false;
  }
  input.skip(window.size() - ahead.size());
  return true;
}

// The size of an opening parenthesis, and of the blanks and comments between it and a byte string; or 0.
std::size_t size_of_opening(std::string_view text) {
  std::string_view rest = text;
  if (!take_prefix(rest, "(")) return 0;
  take_glue(rest, " \t\r\n>");
  return starts_byte_string(rest) ? text.size() - rest.size() : 0;
}

void read_literal(Input& input, Draft& draft) {
  const std::size_t opening = size_of_opening(input.peek(trial_size));
  const bool in_parentheses = opening > 0;
  input.skip(opening);
  const bool python = starts_byte_string(input.peek(2));
  draft.message.form = python ? "byte string" : "escaped string";
  if (!python && input.peek(1).find_first_of(quotes) == npos) return read_characters(input, draft, std::nullopt);
  do {
    input.skip_if("b");
    const char quote = input.peek(1)[0];
    input.skip(1);
    read_characters(input, draft, quote);
  } while (!draft.failed() && skip_to_next_part(input, draft, in_parentheses || !python));
}

bool has_byte_escape(std::string_view text) {
  text = text.substr(0, trial_size);
  text = text.substr(0, text.find('\n'));
  return text.find("\\x") != npos || text.find("\\0") != npos || text.find("\\u00") != npos;
}

bool holds_mq_structure(std::string_view text) {
  return has_byte_escape(text) && starts_as_mq_structure(try_value(text, read_literal).message.data);
}

// PostgreSQL writes one \x in front of all the digits.
bool starts_with_hex_escape(std::string_view text) {
  return take_prefix(text, "\\x") && !starts_as_mq_structure(decode_start(text, true)) &&
         take_while(text, is_hex).size() >= 2;
}

// With `sure`, a byte string in the middle of a line counts only if it has escapes: "b'" occurs in prose too.
std::optional<std::size_t> find_literal(std::string_view text, bool sure) {
  const auto [line, margin] = preamble_of(text);
  const std::string_view start = text.substr(margin);
  if (starts_with_hex_escape(start) ||
      (!start.starts_with('(') && holds_mq_structure(start) && !starts_byte_string(start))) {
    return margin;
  }
  for (std::size_t at = line.find_first_of(quotes); at != npos; at = line.find_first_of(quotes, at + 1)) {
    const std::string_view before = line.substr(0, at);
    if (before.ends_with('b') && (at == 1 || !is_alphanumeric(line[at - 2]))) {
      if (sure && at - 1 != margin && !has_byte_escape(text.substr(at))) continue;
      return at - (before.ends_with("(b") ? 2 : 1);
    }
    if (starts_with_hex_escape(text.substr(at + 1)) && (at == margin || trimmed(before).ends_with('='))) return at;
    if (holds_mq_structure(text.substr(at))) return at;
  }
  const std::size_t parenthesis = line.rfind('(');
  if (parenthesis == npos) return std::nullopt;
  const std::size_t opening = size_of_opening(text.substr(parenthesis, trial_size));
  if (opening > 0 && (!sure || has_byte_escape(text.substr(parenthesis + opening)))) return parenthesis;
  return std::nullopt;
}

}  // namespace

const Layout literal_layout{
    [](std::string_view head) {
      return find_first_value(head, [](std::string_view text) { return find_literal(text, true); }, read_literal);
    },
    [](Input& input, Sink& sink) {
      read_values(input, sink, [](std::string_view text) { return find_literal(text, false); }, read_literal);
    }};

}  // namespace psgate::codec::dump
