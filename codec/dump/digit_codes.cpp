#include "codec/dump/digit_codes.hpp"

#include <bitset>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "codec/dump/structure.hpp"

namespace psgate::codec::dump {
namespace {

constexpr std::size_t telling_size = 24;

Bytes first_bytes(std::string_view text, bool in_hex, std::size_t size) {
  if (!in_hex) {
    text = text.substr(0, (size + 2) / 3 * 4);
    return Base64::decode(take_while(text, Base64::is_symbol));
  }
  constexpr std::size_t longest_gap = 4;
  Bytes bytes;
  while (bytes.size() < size && text.size() >= 2 && is_hex(text[0]) && is_hex(text[1])) {
    std::string_view pair = take(text, 2), gap = text.substr(0, longest_gap);
    take_hex(pair, bytes);
    take(text, take_while(gap, [](char c) { return is_one_of(c, " \t:-,\xC2\xA0"); }).size());
  }
  return bytes;
}

bool can_start_digits(std::string_view before) {
  return before.empty() || !is_alphanumeric(before.back()) || before.ends_with("0x") || before.ends_with("0X") ||
         before.ends_with("\\x") || before.ends_with("\\n");
}

}  // namespace

Bytes Hex::decode(std::string_view digits) {
  Bytes bytes;
  take_hex(digits, bytes);
  return bytes;
}

bool Hex::is_convincing(std::string_view line) {
  if (line.size() < 8 || line.find_first_of(":-,") != npos) return false;
  if (std::ranges::any_of(line, is_letter)) return std::ranges::any_of(line, is_digit);
  return line.size() >= 32;
}

Bytes Base64::decode(std::string_view symbols) {
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  std::string standard(symbols.substr(0, symbols.find('=')));
  for (char& c : standard) c = c == '-' ? '+' : c == '_' ? '/' : c;
  Bytes bytes(standard.size() * 3 / 4, '\0');
  Decoder decoder(standard.c_str());
  for (char& byte : bytes) {
    byte = *decoder;
    ++decoder;
  }
  return bytes;
}

bool Base64::is_convincing(std::string_view line) {
  if (line.find_first_of("-_") != npos) return false;
  const std::size_t padding = line.size() - std::min(line.size(), line.find('='));
  if (line.size() % group_size != 0 || padding > 2 || (padding > 0 && !line.ends_with('='))) return false;
  if (padding > 0) return line.size() >= 8;
  const bool mixed = std::ranges::any_of(line, is_upper) && std::ranges::any_of(line, is_lower);
  return line.size() >= 16 && mixed &&
         (line.size() >= shortest_wrapped_line || std::ranges::all_of(decode(line), is_printable));
}

Bytes decode_start(std::string_view text, bool in_hex) { return first_bytes(text, in_hex, telling_size); }

std::optional<CodedHeader> find_sure_header(std::string_view text) {
  for (std::size_t at = 0; at + 8 <= text.size(); ++at) {
    if (!is_alphanumeric(text[at]) || !can_start_digits(text.substr(0, at))) continue;
    const std::string_view rest = text.substr(at);
    for (const bool in_hex : {true, false}) {
      // No header's base64 starts with a small letter below w, which spares most words.
      if (in_hex ? !is_hex(rest[1]) : is_lower(rest[0]) && rest[0] < 'w') continue;
      if (starts_as_mq_structure(first_bytes(rest, in_hex, 8)) &&
          surely_starts_as_mq_structure(decode_start(rest, in_hex))) {
        return CodedHeader{at, in_hex};
      }
    }
  }
  return std::nullopt;
}

bool continues_groups(std::string_view line, std::size_t offset) {
  std::string_view before = line.substr(0, offset), rest = line.substr(offset);
  const std::size_t width = take_while(rest, is_alphanumeric).size();
  take_last_while(before, [](char c) { return is_one_of(c, " \t,-"); });
  const std::string_view group = take_last_while(before, is_alphanumeric);
  const bool ends_time = !before.empty() && is_one_of(before.back(), ":.,");
  return group.size() == width && !ends_time && std::ranges::all_of(group, is_hex) &&
         std::ranges::all_of(line.substr(offset, width), is_hex);
}

bool reads_as_text(ByteView bytes) {
  constexpr std::size_t shortest = 12, fewest_kinds = 5, judged = 4096;
  bytes = bytes.substr(0, judged);
  std::bitset<256> kinds;
  for (const char byte : bytes) kinds.set(static_cast<std::uint8_t>(byte));
  if (bytes.size() < shortest || kinds.count() < fewest_kinds) return false;
  const auto is_plain = [](char c) { return is_printable(c) || is_one_of(c, "\t\r\n"); };
  const auto is_text = [&](std::string_view text) {
    const auto plain = static_cast<std::size_t>(std::ranges::count_if(text, is_plain));
    return std::ranges::none_of(text, is_control) && plain * 10 >= bytes.size() * 9;
  };
  // The last character may be cut.
  const bool is_utf8 = ccsid::is_valid_utf8(bytes.substr(0, bytes.size() - 3)) || ccsid::is_valid_utf8(bytes);
  if (is_utf8 && std::ranges::none_of(bytes, is_control)) return true;
  return is_text(bytes) || is_text(decode_text(bytes, {.ccsid = 500}).value_or(""));
}

}  // namespace psgate::codec::dump
