// One row of a hex dump: an offset, groups of digits, and perhaps a text column.
#pragma once

#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {

struct Row {
  std::string_view offset;  // Its radix shows only from the rows around it.
  bool colon = false;
  Bytes bytes;                   // In the order in which their digits are written.
  std::size_t group_digits = 0;  // Of the first group.
  bool right_aligned = false;    // A short last group, as xxd -e sets it.
  std::string_view text;
  bool damaged = false;  // Something that is neither hex nor a text column follows the bytes.

  [[nodiscard]] bool is_first() const { return offset.find_first_not_of('0') == std::string_view::npos; }
  // As amqsbcg and xxd write it, and no table or log does.
  [[nodiscard]] bool is_unmistakable() const { return colon && offset.size() == 8 && !bytes.empty(); }
  // The offsets of od, and of hexdump without -C.
  [[nodiscard]] bool has_od_offset() const { return !colon && (offset.size() == 6 || offset.size() == 7); }
};

// What the earlier rows of a dump have shown.
struct RowHints {
  bool has_text = false;
  bool octal = false;
};

[[nodiscard]] std::optional<Row> parse_row(std::string_view line, RowHints hints = {});
// The same for a row that has no offset.
[[nodiscard]] Row parse_groups(std::string_view text, RowHints hints = {});

// The first wanted row anywhere in the line, among those whose offset starts with zeros.
[[nodiscard]] std::optional<Row> find_row(std::string_view line, auto wanted) {
  constexpr std::size_t looked_at = 256;
  for (std::size_t at = line.find("00"); at != npos; at = line.find("00", at + 1)) {
    if (at > 0 && is_hex(line[at - 1])) continue;
    if (auto row = parse_row(line.substr(at, looked_at)); row && row->offset.size() >= 4 && wanted(*row)) return row;
  }
  return std::nullopt;
}

// Whether the text is what a dump would show beside the bytes.
[[nodiscard]] bool shows(std::string_view text, ByteView bytes);

}  // namespace psgate::codec::dump
