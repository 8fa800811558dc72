#include "codec/inspect/mislabel.hpp"

#include <algorithm>
#include <bitset>

#include "codec/inspect/guessing.hpp"
#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {
namespace {

constexpr Coding big_endian_utf16{encodings::big_endian, 1200};

bool is_ascii_byte(char byte) { return (byte & 0x80) == 0; }

std::size_t count_bytes(ByteView bytes, auto wanted) {
  return static_cast<std::size_t>(std::ranges::count_if(bytes, wanted));
}

// In UTF-16 the high bytes name a script, and so vary far less than the low ones.
bool has_high_bytes_at(ByteView units, std::size_t parity) {
  constexpr std::size_t fewest_units = 2, fewest_kinds = 6;
  std::bitset<256> high, low;
  std::size_t latin = 0;
  for (std::size_t at = 0; at + 1 < units.size(); at += 2) {
    high.set(static_cast<std::uint8_t>(units[at + parity]));
    low.set(static_cast<std::uint8_t>(units[at + 1 - parity]));
    if (units[at + parity] == '\0' && units[at + 1 - parity] != '\0') ++latin;
  }
  const bool is_latin = latin >= fewest_units && 3 * latin > units.size() && low.count() > 1;
  return is_latin || (low.count() >= fewest_kinds && low.count() > 3 * high.count());
}

std::optional<std::string> looks_of_wide_text(ByteView bytes, Coding label) {
  constexpr std::size_t shortest_by_chance = 12;
  const auto text = exact_text(bytes, label);
  if (looks_like_text(bytes, {}) && (!text || bytes.size() >= shortest_by_chance)) return "UTF-8";
  // By way of the converter, which knows whether the Encoding or a byte order mark decides.
  const Bytes units = convert_text(decode_text(bytes, label).value_or(""), {}, big_endian_utf16).value_or("");
  if (!has_high_bytes_at(units, 1) && !units.starts_with("\xFF\xFE")) return std::nullopt;
  return "UTF-16 in the other byte order";
}

// Pages for Chinese, Japanese and Korean pair their bytes too, so a few of their characters pass for UTF-8.
bool is_convincing_utf8(ByteView bytes, Coding label) {
  constexpr std::size_t fewest_in_paired_page = 6;
  if (std::ranges::all_of(bytes, is_ascii_byte) || !ccsid::is_valid_utf8(bytes)) return false;
  const auto text = exact_text(bytes, label);
  if (!text) return true;
  if (*text == bytes) return false;
  const bool pairs_bytes = count_bytes(*text, [](char byte) { return (byte & 0xC0) != 0x80; }) < bytes.size();
  return !pairs_bytes || bytes.size() - count_bytes(bytes, is_ascii_byte) >= fewest_in_paired_page;
}

// EBCDIC has its letters and digits above 0x7F, and only signs where ASCII has its letters.
bool is_convincing_ascii(ByteView bytes, Coding label) {
  if (!looks_like_text(bytes, {})) return false;
  if (!looks_like_text(bytes, label)) return true;
  const auto is_unusual_in_ebcdic = [](char byte) {
    return is_ascii_byte(byte) && byte > '@' && ByteView("KLMNPZ[\\]^`aklmnoz{|}~").find(byte) == ByteView::npos;
  };
  return 3 * count_bytes(bytes, is_unusual_in_ebcdic) > bytes.size();
}

// A field of fixed width can cut it.
ByteView without_last_character(ByteView utf8) {
  while (!utf8.empty() && (utf8.back() & 0xC0) == 0x80) utf8.remove_suffix(1);
  if (!utf8.empty()) utf8.remove_suffix(1);
  return utf8;
}

// EBCDIC's capitals and digits are accented letters in a Western page, and no word is made of those alone.
bool is_only_accents_and_signs(ByteView bytes, Coding label) {
  constexpr std::size_t shortest = 6;
  const auto starts_other_script = [](char byte) { return (byte & 0xC0) == 0xC0 && (byte & 0xFE) != 0xC2; };
  return bytes.size() >= shortest && std::ranges::none_of(exact_text(bytes, label).value_or(""), starts_other_script);
}

std::optional<std::string> looks_of(ByteView bytes, Coding label) {
  if (ccsid::is_wide(label.ccsid)) return looks_of_wide_text(bytes, label);
  const bool has_nul = bytes.find('\0') != ByteView::npos;
  if (bytes.starts_with("\xFE\xFF") || (has_nul && has_high_bytes_at(bytes, 0))) return "big-endian UTF-16";
  if (bytes.starts_with("\xFF\xFE") || (has_nul && has_high_bytes_at(bytes, 1))) return "little-endian UTF-16";
  if (ccsid::is_ebcdic(label.ccsid)) {
    if (!is_convincing_ascii(bytes, label)) return std::nullopt;
    return std::ranges::all_of(bytes, is_ascii_byte) ? "ASCII" : "UTF-8";
  }
  if (is_convincing_utf8(bytes, label) || is_convincing_utf8(without_last_character(bytes), label)) return "UTF-8";
  if (looks_like_ebcdic(bytes) && (!looks_like_text(bytes, label) || is_only_accents_and_signs(bytes, label)))
    return "EBCDIC";
  return std::nullopt;
}

std::optional<std::string> format_name(ByteView field, Coding coding) {
  const auto name = exact_text(field, coding);
  const auto fits = [](char c) { return c == ' ' || c == '\0' || (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z'); };
  if (!name || !std::ranges::all_of(*name, fits)) return std::nullopt;
  return std::string(trim_padding(*name));
}

std::optional<ForeignFormat> foreign_format(ByteView field, Coding coding, std::string_view structure) {
  const bool ebcdic = ccsid::is_ebcdic(coding.ccsid);
  if (format_name(field, coding)) return std::nullopt;
  auto meant = format_name(field, {.ccsid = ebcdic ? ccsids::latin1 : 500});
  if (!meant) return std::nullopt;
  const std::string detail =
      fmt::format("it is {} in {}, but the header is in {}, so the data cannot be converted", codec::quoted(*meant),
                  ebcdic ? "ASCII" : "EBCDIC", ebcdic ? "EBCDIC" : "ASCII");
  return ForeignFormat{{Reason::format_error, detail, fmt::format("{}.Format", structure)}, std::move(*meant)};
}

constexpr std::size_t format_offset_in_md = 32;

}  // namespace

std::optional<std::string> contradiction(ByteView text, Coding label) {
  const auto looks = ccsid::is_supported(label.ccsid) ? looks_of(text, label) : std::nullopt;
  if (!looks) return std::nullopt;
  const std::string order = ccsid::is_wide(label.ccsid) ? fmt::format(" with Encoding {}", label.encoding) : "";
  return fmt::format("is labelled CCSID {}{}, but looks like {}", label.ccsid, order, *looks);
}

std::optional<ForeignFormat> find_foreign_format(ByteView message, const Link& link) {
  const std::size_t offset = link.offset + label_offset_in(link.label.format) + 8;
  const auto name = std::visit([](const auto& header) -> std::string_view { return header.name; }, link.header);
  auto found = foreign_format(message.substr(offset, Label::format_width), link.label.coding, name);
  if (found) found->error.offset = offset;
  return found;
}

std::optional<ForeignFormat> find_foreign_format_in_md(ByteView md, Coding coding) {
  if (md.size() < format_offset_in_md) return std::nullopt;
  return foreign_format(md.substr(format_offset_in_md, Label::format_width), coding, Md::name);
}

}  // namespace psgate::codec::inspect
