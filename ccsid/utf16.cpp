#include "ccsid/utf16.hpp"

#include <unicode/utf16.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <memory>

#include "ccsid/ascii.hpp"

namespace psgate::ccsid {
namespace {

template <std::endian order>
char16_t unit_in(std::uint64_t value) {
  const auto unit = static_cast<std::uint16_t>(value);
  return order == std::endian::native ? unit : std::rotl(unit, 8);
}

// Takes a run of ASCII, in words that start no later than `last`. The final word is widened whole, and kept in part.
template <std::endian order>
void widen_ascii(const char*& at, const char* last, char16_t*& out) {
  for (; at <= last; at += word_size, out += word_size) {
    std::array<std::uint8_t, word_size> bytes{};  // A copy, which `out` cannot overlap, lets the loop be vectorised.
    std::memcpy(bytes.data(), at, word_size);
    const bool is_whole = (word_at(at) & high_bits) == 0;
    for (std::size_t index = 0; index < word_size; ++index) {
      out[index] = static_cast<char16_t>(bytes[index] << (order == std::endian::native ? 0 : 8));
    }
    if (!is_whole) {
      const std::size_t count = ascii_in_word(at);
      at += count;
      out += count;
      return;
    }
  }
}

// The same bits for each of two three-byte characters in a little-endian word.
constexpr std::uint64_t twice(std::uint64_t bits) { return bits | bits << 24; }

// Takes a run of three-byte characters, such as kana and kanji, two at a time.
template <std::endian order>
void widen_triples(const char*& at, const char* last, char16_t*& out) {
  if (std::endian::native != std::endian::little) return;
  for (; at <= last; at += 6, out += 2) {
    const std::uint64_t word = word_at(at);
    if ((word & twice(0xC0C0F0)) != twice(0x8080E0)) return;
    const std::uint64_t both = (word << 12 & twice(0xF000)) | (word >> 2 & twice(0xFC0)) | (word >> 16 & twice(0x3F));
    // The top five bits are 0 if it is overlong, and D800 if it is a surrogate. Each sum carries unless that is so.
    const std::uint64_t top = both & twice(0xF800);
    const std::uint64_t carries = (top + twice(0xF800)) & ((top ^ twice(0xD800)) + twice(0xF800)) & twice(0x10000);
    if (carries != twice(0x10000)) return;
    out[0] = unit_in<order>(both);
    out[1] = unit_in<order>(both >> 24);
  }
}

template <std::endian order>
bool widen_any(const char*& at, const char* end, char16_t*& out) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(at);
  const auto available = static_cast<std::int32_t>(std::min<std::ptrdiff_t>(end - at, U8_MAX_LENGTH));
  std::int32_t size = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, size, available, character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro.
  if (character < 0) return false;
  if (U_IS_BMP(character)) {
    *out++ = unit_in<order>(static_cast<std::uint32_t>(character));
  } else {
    *out++ = unit_in<order>(U16_LEAD(character));
    *out++ = unit_in<order>(U16_TRAIL(character));
  }
  at += size;
  return true;
}

template <std::endian order>
[[gnu::flatten]] std::optional<std::string> widen(std::string_view text) {
  const auto room = std::make_unique_for_overwrite<char16_t[]>(text.size());
  char16_t* out = room.get();
  const char *at = text.data(), *end = at + text.size();
  while (at != end) {
    const char* const before = at;
    if (end - at >= std::ptrdiff_t{word_size}) {
      if (U8_IS_SINGLE(*at)) {
        widen_ascii<order>(at, end - word_size, out);
      } else {
        widen_triples<order>(at, end - word_size, out);
      }
    }
    if (at == before && !widen_any<order>(at, end, out)) return std::nullopt;
  }
  return std::string(reinterpret_cast<const char*>(room.get()), reinterpret_cast<const char*>(out));
}

}  // namespace

std::optional<std::string> utf8_to_utf16(std::string_view text, std::endian order) {
  return order == std::endian::big ? widen<std::endian::big>(text) : widen<std::endian::little>(text);
}

}  // namespace psgate::ccsid
