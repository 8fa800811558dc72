#include "ccsid/surrogates.hpp"

#include <unicode/unistr.h>
#include "ccsid/convert.hpp"

namespace psgate::ccsid {
namespace {

constexpr std::int32_t cesu_8 = 9400;

bool starts_with_half(std::string_view text) {
  return text.size() >= 3 && text[0] == '\xED' && (text[1] & 0xE0) == 0xA0 && (text[2] & 0xC0) == 0x80;
}

}  // namespace

std::string join_surrogates(std::string text) {
  if (text.find('\xED') == std::string::npos) return text;
  std::string joined;
  for (std::string_view rest = text; !rest.empty();) {
    icu::UnicodeString halves;
    for (; starts_with_half(rest); rest.remove_prefix(3)) {
      halves += static_cast<char16_t>(0xD000 | (rest[1] & 0x3F) << 6 | (rest[2] & 0x3F));
    }
    halves.toUTF8String(joined);
    const std::string_view others = rest.substr(0, rest.find('\xED', 1));
    joined += others;
    rest.remove_prefix(others.size());
  }
  return joined;
}

std::string split_surrogates(std::string_view text) {
  return convert_exactly(text, utf8, {cesu_8}).value_or(std::string(text));
}

}  // namespace psgate::ccsid
