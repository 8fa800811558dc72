#include "codec/dump/wrapping.hpp"

#include "codec/dump/digit_codes.hpp"
#include "codec/dump/row.hpp"
#include "codec/dump/signs.hpp"
#include "codec/dump/web_text.hpp"

namespace psgate::codec::dump {
namespace {

// An anchor is a place that is surely where a line of a dump began, so that whatever precedes it is a prefix.

std::size_t anchor_of_words(std::string_view line) {
  if (const std::size_t at = line.find("StrucId"); at != npos && has_any(line, {"Version"})) return at;
  for (const std::string_view code : {"A VER ", "A RPT ", "A ENC ", "A CCS "}) {
    const std::size_t at = line.find(code);
    if (at != npos && parse_digits(trimmed(line.substr(at + code.size())), 10)) return at;
  }
  return line.find("0 1 2 3  4 5 6 7  8 9 A B");
}

std::size_t anchor_of_row(std::string_view line) {
  const auto row = find_row(line, [line](const Row& found) {
    return found.is_first() && !found.damaged &&
           (found.is_unmistakable() ||
            (found.bytes.size() >= 16 && !continues_groups(line, offset_in(line, found.offset))));
  });
  if (!row) return npos;
  const std::size_t at = offset_in(line, row->offset);
  return line.substr(0, at).ends_with("0x") ? at - 2 : at;
}

// Only the X line of dmpmqmsg, since other digits may have a label that the lines after them lack.
std::size_t anchor_of_data_line(std::string_view line) {
  const auto header = find_sure_header(line);
  std::string_view before = line.substr(0, header ? header->offset : 0);
  if (!before.ends_with("X ")) return npos;
  before.remove_suffix(2);
  return before.empty() || !is_alphanumeric(before.back()) ? before.size() : npos;
}

// Takes from both the next number, or the next character, if they agree in it.
bool take_alike(std::string_view& line, std::string_view& prefix) {
  constexpr std::size_t most_growth = 3;
  take_blanks(line);
  const std::size_t digits = take_while(prefix, is_digit).size();
  if (digits == 0) return take_prefix(line, take(prefix, 1));
  const std::size_t found = take_while(line, is_digit).size();
  return found > 0 && std::max(found, digits) - std::min(found, digits) <= most_growth;
}

std::string_view without_prefix(std::string_view line, std::string_view prefix) {
  std::string_view rest = line;
  for (prefix = trimmed(prefix); !prefix.empty(); take_blanks(prefix)) {
    if (!take_alike(rest, prefix)) return line;
  }
  return rest;
}

// As many of the words as the line starts with too.
std::string_view shared_words(std::string_view words, std::string_view line) {
  std::size_t shared = 0;
  for (std::string_view rest = words; !rest.empty() && take_alike(line, rest);) {
    if (take_blanks(rest) > 0 || rest.empty() || is_one_of(words[offset_in(words, rest) - 1], ":|")) {
      shared = offset_in(words, rest);
    }
  }
  return words.substr(0, shared);
}

bool goes_on_in_next_line(std::string_view line, std::string_view next) {
  line = trimmed(line);
  return is_one_of(line.back(), ",+\\") || has_any(line, {"\" +", "' +", ", /*", ", //"}) ||
         has_any(next, {"+ \"", "+ '"}) || std::ranges::count(line, '(') > std::ranges::count(line, ')');
}

struct Anchor {
  std::string_view prefix, rest;
};

// Digits and literals have no framing, so what the next line repeats is taken for the prefix.
std::optional<Anchor> anchor_of_header(std::string_view line, std::string_view next) {
  const std::size_t at = find_spelt_header(line);
  if (at == npos || continues_groups(line, at)) return std::nullopt;
  std::string_view before = line.substr(0, at);
  const std::string_view rest = line.substr(at);
  if (!is_coded<Hex>(trimmed(rest)) && !is_coded<Base64>(trimmed(rest))) {
    take_last_while(before, [](char c) { return !is_one_of(c, " \t:|"); });
    if (!goes_on_in_next_line(line, next)) before = {};
  }
  return Anchor{shared_words(before, next), rest};
}

std::optional<Anchor> find_anchor(std::string_view text) {
  constexpr std::size_t looked_at = 1024, fewest_bytes = 8;
  while (!text.empty()) {
    const std::string_view whole = take_line(text), line = whole.substr(0, looked_at);
    if (line.empty()) continue;
    const auto row = parse_row(line);
    const bool is_bare_row = row && (row->bytes.size() >= fewest_bytes || row->is_unmistakable());
    const std::size_t at =
        is_bare_row ? 0 : std::min({anchor_of_words(line), anchor_of_row(line), anchor_of_data_line(line)});
    if (at != npos) return Anchor{whole.substr(0, at), whole.substr(at)};
    std::string_view after = text;
    if (const auto anchor = anchor_of_header(line, take_filled_line(after))) return anchor;
  }
  return std::nullopt;
}

// The letters of dmpmqmsg, and z/OS carriage control.
bool belongs_to_dump(const Anchor& anchor) {
  const std::string_view prefix = anchor.prefix;
  if (prefix.size() >= 2 && is_one_of(prefix[0], "STX") && prefix[1] == ' ') return true;
  return anchor.rest.starts_with("StrucId") && (trimmed(prefix) == "0" || trimmed(prefix) == "1");
}

// Only the framing counts: further on, a clean dump may show a message that holds HTML.
bool is_marked_up(std::string_view head, const std::optional<Anchor>& anchor) {
  constexpr std::size_t framing = 24;
  if (!anchor) return has_web_markup(head);
  return has_web_markup(head.substr(0, offset_in(head, anchor->rest) + std::min(framing, anchor->rest.size()))) ||
         ends_with_line_break_tag(anchor->rest);
}

}  // namespace

std::optional<Wrapping> find_wrapping(std::string_view head) {
  auto anchor = find_anchor(head);
  Wrapping wrapping{.from_web_page = is_marked_up(head, anchor)};
  const std::string plain = wrapping.from_web_page ? without_web_markup(head) : "";
  if (wrapping.from_web_page) anchor = find_anchor(plain);
  if (!anchor) return std::nullopt;
  if (!belongs_to_dump(*anchor)) wrapping.prefix = anchor->prefix;
  return wrapping.from_web_page || !wrapping.prefix.empty() ? std::optional(wrapping) : std::nullopt;
}

Input unwrap(Input& wrapped, const Wrapping& wrapping) {
  return Input([&wrapped, wrapping](std::string& text) {
    const std::size_t number = wrapped.line_number();
    const auto line = wrapped.next_line();
    if (!line) return false;
    const std::string plain = wrapping.from_web_page ? without_web_markup(line->text) : std::string(line->text);
    // A <br> makes several lines of one.
    for (std::string_view rest = plain; !rest.empty();) {
      text += without_prefix(take_line(rest), wrapping.prefix);
      if (!rest.empty()) text += '\n';
    }
    if (wrapped.line_number() != number) text += '\n';
    return true;
  });
}

}  // namespace psgate::codec::dump
