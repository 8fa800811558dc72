#include "codec/dump/row.hpp"

#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::size_t usual_row_size = 16, longest_row = 256;

bool append_group(std::string_view digits, bool octal, Bytes& bytes) {
  if (!octal) {
    if (digits.size() % 2 != 0) return false;
    take_hex(digits, bytes);
    return true;
  }
  const auto value = parse_digits(digits, 8);
  const bool word = digits.size() == 6;
  if (!value || (!word && digits.size() != 3) || *value > (word ? 0xFFFFU : 0xFFU)) return false;
  if (word) bytes.push_back(static_cast<char>(*value >> 8));
  bytes.push_back(static_cast<char>(*value));
  return true;
}

// xxd, Wireshark and rfhutil put no marks around their text column, and it can look like hex.
bool starts_text_column(const Row& row, std::size_t gap, std::size_t digits, std::string_view rest, RowHints hints) {
  const std::size_t size = row.bytes.size();
  if (size == 0) return false;
  const bool full = size % usual_row_size == 0;
  if (gap == 1) return (hints.has_text || full) && shows(rest, row.bytes);
  if (gap == 2 && row.group_digits == 2 && digits == 2 && size % 4 == 0) return full && rest.size() <= size + 1;
  return full || digits >= row.group_digits || gap != 1 + row.group_digits - digits || shows(rest, row.bytes);
}

}  // namespace

bool shows(std::string_view text, ByteView bytes) {
  if (text.size() > bytes.size() + 1) return false;
  for (const char byte : bytes) {
    take_blanks(text);
    if (byte == ' ') continue;
    if (!text.starts_with(is_printable(byte) ? byte : '.')) return false;
    text.remove_prefix(1);
  }
  return trimmed(text).empty();
}

Row parse_groups(std::string_view text, RowHints hints) {
  Row row;
  text = trimmed(text);
  std::size_t gap = 0;
  while (!text.empty() && row.bytes.size() <= longest_row) {
    std::string_view rest = text;
    const std::string_view digits = take_while(rest, is_hex);
    // MQ Explorer has two dashes in the middle of each row.
    const std::size_t next_gap = take_prefix(rest, "--") ? 1 + take_blanks(rest) : take_blanks(rest);
    if (digits.empty() || (next_gap == 0 && !rest.empty())) break;
    if (starts_text_column(row, gap, digits.size(), text, hints)) break;
    if (!append_group(digits, hints.octal, row.bytes)) break;
    if (row.group_digits == 0) row.group_digits = digits.size();
    row.right_aligned = gap > 1 && digits.size() < row.group_digits;
    text = rest;
    gap = next_gap;
  }
  row.text = text;
  if (text.empty() || is_one_of(text[0], "'\"|`>:*-\x91\x92") || text.starts_with("\xE2\x80")) return row;
  // A text column that is not set apart by a gap must at least be of the right length.
  const bool full = !row.bytes.empty() && row.bytes.size() % usual_row_size == 0;
  row.damaged = gap <= 1 ? text.size() > row.bytes.size() + 1 || (!full && !shows(text, row.bytes))
                         : gap == 2 && !full && row.group_digits == 2 && text.size() > row.bytes.size() + 1;
  return row;
}

std::optional<Row> parse_row(std::string_view line, RowHints hints) {
  constexpr std::size_t listing_offset_digits = 8, longest_offset = 16;
  // z/OS spool output has a carriage control character in column 1.
  if (line.find(':') == listing_offset_digits + 1 && is_one_of(line[0], "01+-")) line.remove_prefix(1);
  take_prefix(line, "0x");
  const std::string_view offset = take_while(line, is_hex);
  const bool colon = take_prefix(line, ":");
  if (offset.size() < (colon ? 2 : 4) || offset.size() > longest_offset) return std::nullopt;
  if (take_blanks(line) == 0 && !line.empty()) return std::nullopt;

  if (Row shape{.offset = offset, .colon = colon}; shape.is_first()) {
    std::string_view groups = line;
    const std::size_t digits = take_while(groups, is_hex).size();
    hints = {.octal = shape.has_od_offset() && (digits == 3 || digits == 6)};
  }
  Row row = parse_groups(line, hints);
  row.offset = offset;
  row.colon = colon;
  return row;
}

}  // namespace psgate::codec::dump
