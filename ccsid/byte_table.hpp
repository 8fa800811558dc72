// The part of a conversion that turns one byte into one byte, which for most text is all of it. Private to this
// library.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "ccsid/ascii.hpp"

namespace psgate::ccsid {

class ByteTable {
 public:
  // `convert` is given each byte alone, and gives nothing where it would substitute.
  explicit ByteTable(const auto& convert) {
    for (std::size_t byte = 0; byte < table_.size(); ++byte) {
      const std::optional<std::string> converted = convert(std::string(1, static_cast<char>(byte)));
      table_[byte] = converted && converted->size() == 1 ? static_cast<std::uint8_t>(converted->front()) : absent;
      if (byte < 0x80 && table_[byte] != byte) keeps_ascii_ = false;
      if (byte >= ' ' && byte <= '~' && table_[byte] != byte) keeps_printable_ = false;
    }
  }

  // Whether the text is ASCII that the table would not change. IBM's PC pages move three controls, and keep the rest.
  [[nodiscard]] bool keeps(std::string_view text) const {
    return keeps_ascii_ ? is_all_ascii(text) : keeps_printable_ && is_all_printable_ascii(text);
  }

  // Gives a byte for each byte of the text, but stops at the first block that has one which the table lacks.
  [[nodiscard]] std::string translate_start(std::string_view text) const {
    std::string translated(text);
    const std::span bytes(translated);
    std::size_t done = 0;
    for (; bytes.size() - done >= block_size; done += block_size) {
      if (!translate_in_place(bytes.subspan(done).first<block_size>())) break;
    }
    if (bytes.size() - done >= block_size || !translate_in_place(bytes.subspan(done))) translated.resize(done);
    return translated;
  }

 private:
  static constexpr std::uint16_t absent = 0x100;
  static constexpr std::size_t block_size = 32;

  [[nodiscard]] bool translate_in_place(auto bytes) const {
    unsigned seen = 0;
#pragma GCC unroll 8
    for (char& byte : bytes) {
      const unsigned other = table_[static_cast<std::uint8_t>(byte)];
      byte = static_cast<char>(other);
      seen |= other;
    }
    return (seen & absent) == 0;
  }

  std::array<std::uint16_t, 256> table_{};
  bool keeps_ascii_ = true, keeps_printable_ = true;
};

}  // namespace psgate::ccsid
