// One row of a hex dump: an offset, groups of digits, and perhaps a text column.
#pragma once

#include "codec/text.hpp"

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

// Whether the text is what a dump would show beside the bytes.
[[nodiscard]] bool shows(std::string_view text, ByteView bytes);

}  // namespace psgate::codec::dump
