#include "codec/dump/signs.hpp"

#include "ccsid/file_text.hpp"
#include "codec/dump/digit_codes.hpp"
#include "codec/dump/row.hpp"
#include "codec/dump/structure.hpp"
#include "codec/dump/web_text.hpp"

namespace psgate::codec::dump {
namespace {

// Each of the `find` functions here gives an offset, or npos.

std::size_t find_where(std::string_view text, std::initializer_list<std::string_view> starts, auto goes_on) {
  constexpr std::size_t looked_at = 80;
  for (const std::string_view start : starts) {
    for (std::size_t at = text.find(start); at != npos; at = text.find(start, at + 1)) {
      if (goes_on(text.substr(at + start.size(), looked_at))) return at;
    }
  }
  return npos;
}

std::size_t find_header_in_digits(std::string_view text) {
  const auto header = find_sure_header(text);
  return header ? header->offset : npos;
}

// One number for each byte, in any radix and with anything between them.
std::size_t find_header_in_numbers(std::string_view text) {
  constexpr std::size_t telling = 8;
  struct Reading {
    int radix;
    Bytes bytes;
  };
  std::array<Reading, 3> readings{{{16}, {10}, {8}}};
  std::array<std::size_t, telling> starts{};
  if (const std::size_t at = std::min(text.find("'R','F','H'"), text.find("'R', 'F', 'H'")); at != npos) return at;
  std::size_t count = 0;
  for (std::string_view rest = text; !rest.empty();) {
    take_while(rest, [](char c) { return !is_alphanumeric(c); });
    const std::size_t start = offset_in(text, rest);
    std::string_view word = take_while(rest, is_alphanumeric);
    if (word == "byte" || word == "toByte") continue;
    starts[count++ % telling] = start;
    const bool negative = start > 0 && text[start - 1] == '-';
    if (!take_prefix(word, "0x") && !take_prefix(word, "x")) take_prefix(word, "H");
    for (auto& [radix, bytes] : readings) {
      const auto value = word.size() <= 3 ? parse_digits(word, radix) : std::nullopt;
      if (!value || *value > 0xFF) {
        bytes.clear();
        continue;
      }
      if (bytes.size() == telling) bytes.erase(0, 1);
      bytes.push_back(static_cast<char>(negative && radix == 10 ? 0 - *value : *value));
      if (bytes.size() == telling && surely_starts_as_mq_structure(bytes)) return starts[count % telling];
    }
  }
  return npos;
}

// An eye-catcher, and then the NULs of its version in some program's spelling.
std::size_t find_header_with_escapes(std::string_view text) {
  return find_where(text, {"RFH", "DLH", "XQH", "MD  ", "MD%20%20", "R   F   H  "}, [](std::string_view rest) {
    const std::string_view version = rest.substr(0, 32);
    for (const std::string_view nul :
         {"\\0", "\\x00", "\\u0000", "%00", "=00", "^@", "#000", "&#0;", "&#x0;", "NUL]", "NUL>", "<00>", "\u2400"}) {
      const std::size_t first = version.find(nul);
      if (first <= 10 && version.find(nul, first + 1) != npos) return true;
    }
    return rest.starts_with(" ...") && has_any(rest, {"<mcd>", "<psc>", "<jms>", "<usr>"});
  });
}

// ISPF puts the high digits of an EBCDIC eye-catcher and version on one line, and the low digits on the next.
std::size_t find_header_in_columns(std::string_view text) {
  for (const auto& [high, low] : {std::pair{"DCC40000", "9680000"}, {"CDC40000", "4380000"}, {"DC440000", "4400000"}}) {
    const std::size_t at = text.find(high);
    if (at != npos && text.find(low, at) != npos) return at;
  }
  return npos;
}

std::size_t find_listed_descriptor(std::string_view text) {
  return find_where(text, {"StrucId"}, [](std::string_view rest) {
    return has_any(rest.substr(0, 32), {"MD ", "MD&", "MD\xA0"}) && has_any(rest, {":"}) &&
           has_any(rest, {"Version"}) && !has_any(rest, {"MQMD"});
  });
}

std::size_t find_listing_title(std::string_view text) {
  return std::min(
      find_where(text, {"MQGET of message number"}, [](std::string_view rest) { return has_any(rest, {"CompCode:"}); }),
      text.find("AMQSBCG0 - starts here"));
}

std::size_t find_attribute_lines(std::string_view text) {
  const std::size_t at = find_where(text, {"A ENC ", "A CCS "},
                                    [](std::string_view rest) { return take_while(rest, is_digit).size() >= 2; });
  return at != npos && (at == 0 || !is_alphanumeric(text[at - 1])) ? at : npos;
}

std::size_t find_one_row(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const auto row = find_row(take_line(rest), [](const Row& found) {
      return found.bytes.size() >= 16 || (found.is_unmistakable() && found.is_first() && !found.damaged);
    });
    if (row) return offset_in(text, row->offset);
  }
  return npos;
}

// The bytes of the line's longest run of hex groups that have one width. One long group counts if it ends the line.
Bytes grouped_bytes(std::string_view line) {
  Bytes longest, run;
  for (std::size_t width = 0; !line.empty();) {
    const std::string_view gap = take_while(line, [](char c) { return !is_alphanumeric(c); });
    std::string_view word = take_while(line, is_alphanumeric);
    const std::size_t size = word.size();
    const bool fits = size == 2 || size == 4 || size == 8 || (size > 8 && size % 2 == 0 && line.empty());
    const bool is_group = fits && std::ranges::all_of(word, is_hex);
    if (!is_group || size != width || gap.find_first_not_of(" \t-,\xC2\xA0") != npos) {
      if (run.size() > longest.size()) longest.swap(run);
      run.clear();
    }
    width = size;
    if (is_group) take_hex(word, run);
  }
  return run.size() > longest.size() ? run : longest;
}

// A first row and its sequel, or rows of any shape that spell text. A table of decimal numbers has no letters.
std::size_t find_rows(std::string_view text) {
  static constexpr std::size_t row_size = 16;
  std::size_t last_line = 0;
  bool after_first_row = false;
  Bytes last_bytes;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.empty()) continue;
    const auto is_second = [](const Row& row) {
      return !row.bytes.empty() && std::ranges::any_of(std::array{16, 10, 8}, [&](int radix) {
        return parse_digits(row.offset, radix) == row_size;
      });
    };
    if (after_first_row && find_row(line, is_second)) return last_line;
    const auto first = find_row(line, [](const Row& row) { return row.is_first() && row.bytes.size() >= row_size; });
    if (first && first->is_unmistakable()) return offset_in(text, line);
    after_first_row = first.has_value();

    Bytes bytes = grouped_bytes(line);
    if (last_bytes.size() >= row_size && bytes.size() >= row_size / 4) {
      const Bytes both = last_bytes + bytes;
      if (reads_as_text(both) && std::ranges::any_of(to_hex(both), is_letter)) return last_line;
    }
    last_bytes = std::move(bytes);
    last_line = offset_in(text, line);
  }
  return npos;
}

// Longer than any id or hash that a log would show, or with a line to itself.
std::size_t find_long_digits(std::string_view text) {
  constexpr std::size_t longest_id = 64;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    const bool is_all_digits = line.size() >= shortest_wrapped_line && std::ranges::any_of(line, is_digit) &&
                               std::ranges::any_of(line, is_upper) && std::ranges::all_of(line, Base64::is_symbol);
    if (is_all_digits || has_hex_run(line, longest_id + 1)) return offset_in(text, line);
    if (line.starts_with("X ") && has_hex_run(line, 32)) return offset_in(text, line);
  }
  return npos;
}

struct Symptom {
  std::size_t (*find)(std::string_view text);
  std::string_view subject;
};

constexpr Symptom in_digits{find_header_in_digits, "an MQ header in hex or base64"},
    in_numbers{find_header_in_numbers, "an MQ header as a list of numbers"},
    with_escapes{find_header_with_escapes, "an MQ header with its bytes spelt out"},
    in_columns{find_header_in_columns, "an MQ header in ISPF's columns"},
    listed_descriptor{find_listed_descriptor, "a listing of an MQMD"},
    listing_title{find_listing_title, "the output of amqsbcg"},
    attribute_lines{find_attribute_lines, "the lines of dmpmqmsg"}, hex_rows{find_rows, "rows of hex"},
    one_row{find_one_row, "a row of hex"}, long_digits{find_long_digits, "hex or base64"};

std::optional<Sign> first_sign(std::string_view text, std::initializer_list<Symptom> symptoms) {
  constexpr std::size_t shown_before = 48;
  for (const Symptom& symptom : symptoms) {
    const std::size_t at = symptom.find(text);
    if (at == npos) continue;
    const std::size_t line_start = text.rfind('\n', at) + 1;
    std::string_view shown = text.substr(std::max(line_start, at - std::min(at, shown_before)));
    return Sign{line_at(text, at),
                fmt::format("{} cannot be read from {}", symptom.subject, quoted(trimmed(take_line(shown))))};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Sign> find_sign_of_dump(ByteView bytes) {
  // What follows a header, or lies among other bytes, is that message's own business.
  if (surely_starts_as_mq_structure(bytes)) return std::nullopt;
  std::string text = ccsid::decode_file(bytes);
  const std::size_t nuls = std::erase(text, '\0');
  const auto controls = std::ranges::count_if(text, [](char c) { return is_control(c) && !is_one_of(c, "\f\x1B"); });
  if (static_cast<std::size_t>(controls) * 200 > text.size()) return std::nullopt;
  text = with_plain_blanks(text);
  auto sign = first_sign(text, {listing_title, listed_descriptor, attribute_lines, in_digits, in_numbers, with_escapes,
                                in_columns, hex_rows});
  if (sign && nuls > 0) {
    sign->obstacle = 2 * nuls > text.size() ? "it has NUL bytes in it, as UTF-16 without a byte order mark does"
                                            : "it has a NUL byte in it";
  }
  return sign;
}

std::optional<Sign> find_part_of_dump(std::string_view text) {
  return first_sign(text,
                    {listed_descriptor, attribute_lines, in_digits, in_numbers, with_escapes, one_row, long_digits});
}

std::optional<std::size_t> find_labelled_body(std::string_view text) {
  const std::string small = in_small_letters(text);
  const std::size_t at = find_where(small, {"body", "payload", "data", "text"}, [](std::string_view rest) {
    take_while(rest, [](char c) { return is_quote(c) || is_blank(c); });
    if (rest.empty() || !is_one_of(take(rest, 1)[0], ":=>")) return false;
    rest = trimmed(take_line(rest));
    if (rest.size() >= 3 && is_quote(rest[0])) return rest[1] != rest[0];
    return take_while(rest, Base64::is_symbol).size() >= 4 && (rest.empty() || rest.starts_with('<'));
  });
  // COBOL's next field, or the next item of a list.
  const std::size_t next = find_where(small, {"value ", ", b"}, [](std::string_view rest) {
    take_blanks(rest);
    return size_of_quote(rest) > 0;
  });
  return std::min(at, next) == npos ? std::nullopt : std::optional(line_at(text, std::min(at, next)));
}

std::size_t find_spelt_header(std::string_view text) {
  return std::min({find_header_in_digits(text), find_header_in_numbers(text), find_header_with_escapes(text)});
}

bool seems_to_continue_digits(std::string_view line) {
  constexpr std::size_t fewest_bytes = 8;
  // A log often gives the MsgId next, or the next message.
  if (has_any(line, {"Id", "ID", "id=", "id:"}) || find_sure_header(line)) return false;
  if (has_any(line, {"+= \"", "+= '", "ppend(\""})) return true;
  if (has_hex_run(line, 2 * fewest_bytes) || grouped_bytes(line).size() >= fewest_bytes) return true;
  while (!line.empty()) {
    take_while(line, [](char c) { return !is_alphanumeric(c); });
    const std::string_view word = take_while(line, [](char c) { return c != '=' && Base64::is_symbol(c); });
    if (word.size() >= 2 * fewest_bytes && Base64::is_convincing(word.substr(0, word.size() / 4 * 4))) return true;
  }
  return false;
}

}  // namespace psgate::codec::dump
