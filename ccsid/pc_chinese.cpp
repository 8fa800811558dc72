#include "ccsid/pc_chinese.hpp"

#include <unicode/utf16.h>

#include <tuple>

namespace psgate::ccsid {
namespace {

constexpr unsigned first_private_use = 0xE000, last_user_defined = 0xE757;

unsigned value_of(char byte) { return static_cast<std::uint8_t>(byte); }

}  // namespace

void PcChinese::adopt(unsigned first, unsigned second, std::u16string_view in_relative) {
  if (in_relative.size() != 1 || in_relative.front() == u'\uFFFD') return;
  const unsigned character = in_relative.front();
  if (character >= first_private_use && character <= last_user_defined) return;
  // IBM's additions to GB 2312 end the last row of 1383, and the first of 1381.
  add((first == highest_byte ? lowest_first : first) << 8 | second, character);
}

void PcChinese::add_own_characters() {
  for (unsigned byte = 0; byte < 0x80; ++byte) add(byte, byte);
  // As on IBM's other PC pages, three controls change places.
  add(0x1A, 0x1C);
  add(0x1C, 0x7F);
  add(0x7F, 0x1A);
  unsigned code = 0x80;
  for (const char16_t character : std::u16string_view(u"\u00A3\u00AC\u00A5\u203E\u00A6")) add(code++, character);
  unsigned user_defined = first_private_use;
  for (unsigned first = lowest_first + 1; user_defined <= last_user_defined; ++first) {
    for (unsigned second = lowest_second; second <= highest_byte; ++second) add(first << 8 | second, user_defined++);
  }
}

void PcChinese::add(unsigned code, unsigned character) {
  characters_[code] = static_cast<std::uint16_t>(character);
  codes_[character] = static_cast<std::uint16_t>(code);
}

bool PcChinese::is_first(char byte) { return value_of(byte) >= lowest_first && value_of(byte) <= highest_byte; }

unsigned PcChinese::take_code(std::string_view& bytes) {
  const bool is_pair = bytes.size() > 1 && is_first(bytes[0]) && value_of(bytes[1]) >= lowest_second &&
                       value_of(bytes[1]) <= highest_byte;
  const unsigned code = is_pair ? value_of(bytes[0]) << 8 | value_of(bytes[1]) : value_of(bytes[0]);
  bytes.remove_prefix(is_pair ? 2 : 1);
  return code;
}

std::u16string PcChinese::decode(std::string_view bytes, std::size_t& substituted) const {
  std::u16string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const std::uint16_t character = characters_[take_code(bytes)];
    if (character == none) ++substituted;
    text += character == none ? u'\uFFFD' : static_cast<char16_t>(character);
  }
  return text;
}

std::string PcChinese::encode(std::u16string_view text, std::size_t& substituted) const {
  constexpr std::uint16_t narrow_substitute = 0x7F, wide_substitute = 0xFEFE;
  std::string bytes;
  bytes.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    std::uint16_t code = codes_[text[at]];
    if (code == none) {
      ++substituted;
      code = text[at] <= 0xFF ? narrow_substitute : wide_substitute;
      if (U16_IS_LEAD(text[at]) && at + 1 < text.size() && U16_IS_TRAIL(text[at + 1])) ++at;
    }
    if (code > 0xFF) bytes += static_cast<char>(code >> 8);
    bytes += static_cast<char>(code);
  }
  return bytes;
}

std::size_t PcChinese::unfinished_size(std::string_view bytes) {
  while (bytes.size() > 1) std::ignore = take_code(bytes);
  return !bytes.empty() && is_first(bytes.front()) ? 1 : 0;
}

}  // namespace psgate::ccsid
