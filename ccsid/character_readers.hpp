// Splits text into characters, and gives each its own slot in a table. Private to this library.
//
// A reader calls `take(slot, bytes)` for each character, and stops with false when that does, or when the text cannot
// be split. It need not know which codes are legal, but no two that are spelt differently may share a slot.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "ccsid/ascii.hpp"
#include "ccsid/shifts.hpp"

namespace psgate::ccsid {

// A single byte is its own slot.
inline constexpr std::size_t first_pair_slot = 0x100;
inline constexpr std::size_t first_utf8_triple_slot = first_pair_slot + 0x800;
inline constexpr std::size_t slot_count = first_utf8_triple_slot + 0x10000;

using LeadBytes = std::array<bool, 256>;

inline std::size_t byte_at(const char* at) { return static_cast<std::uint8_t>(*at); }

// In the machine's byte order.
inline std::size_t pair_at(const char* at) {
  std::uint16_t pair = 0;
  std::memcpy(&pair, at, sizeof pair);
  return pair;
}

bool take_byte(const char*& at, auto& take) {
  at += 1;
  return take(byte_at(at - 1), {at - 1, 1});
}

bool take_pair(const char*& at, auto& take) {
  at += 2;
  return take(first_pair_slot + pair_at(at - 2), {at - 2, 2});
}

bool read_single_bytes(std::string_view text, auto take) {
#pragma GCC unroll 4
  for (const char& byte : text) {
    if (!take(byte_at(&byte), {&byte, 1})) return false;
  }
  return true;
}

bool read_pairs(std::string_view text, auto take) {
  if (text.size() % 2 != 0) return false;
#pragma GCC unroll 4
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    if (!take_pair(at, take)) return false;
  }
  return true;
}

bool read_with_lead_bytes(std::string_view text, const LeadBytes& leads, auto take) {
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    if (!leads[byte_at(at)]) {
      if (!take_byte(at, take)) return false;
    } else if (end - at < 2 || !take_pair(at, take)) {
      return false;
    }
  }
  return true;
}

bool read_shifted(std::string_view text, auto take) {
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    if (*at != shift_out) {
      if (!take_byte(at, take)) return false;
      continue;
    }
    for (++at; end - at >= 2 && *at != shift_in;) {
      if (!take_pair(at, take)) return false;
    }
    if (at == end || *at != shift_in) return false;
    ++at;
  }
  return true;
}

// Characters of four bytes have no slots. If `by_words`, a word that begins with ASCII goes to `take_ascii(at)`, which
// says how many of its bytes are ASCII.
bool read_utf8(std::string_view text, auto take, bool by_words, auto take_ascii) {
  const char* const end_of_words = text.data() + (text.size() > word_size ? text.size() - word_size : 0);
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const std::size_t first = byte_at(at);
    if (first < 0x80) {
      if (by_words && at < end_of_words) {
        at += take_ascii(at);
      } else if (!take_byte(at, take)) {
        return false;
      }
    } else if (first < 0xE0) {
      if (first < 0xC0 || end - at < 2 || (byte_at(at + 1) & 0xC0) != 0x80) return false;
      const std::size_t code = ((first - 0xC0) << 6) + (byte_at(at + 1) - 0x80);
      if (!take(first_pair_slot + code, {at, 2})) return false;
      at += 2;
    } else {
      if (first >= 0xF0 || end - at < 3 || (pair_at(at + 1) & 0xC0C0) != 0x8080) return false;
      const std::size_t code = ((first - 0xE0) << 12) + ((byte_at(at + 1) - 0x80) << 6) + (byte_at(at + 2) - 0x80);
      if (!take(first_utf8_triple_slot + code, {at, 3})) return false;
      at += 3;
    }
  }
  return true;
}

}  // namespace psgate::ccsid
