// The part of a conversion that turns one byte into one byte, which for most text is all of it. Private to this
// library.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace psgate::ccsid {

class ByteTable {
 public:
  // `convert` is given each byte alone, and gives nothing where it would substitute.
  explicit ByteTable(const auto& convert) {
    for (std::size_t byte = 0; byte < table_.size(); ++byte) {
      const std::optional<std::string> converted = convert(std::string(1, static_cast<char>(byte)));
      table_[byte] = converted && converted->size() == 1 ? static_cast<std::uint8_t>(converted->front()) : absent;
    }
  }

  // Nothing unless the table has every byte.
  [[nodiscard]] std::optional<std::string> translate(std::string_view text) const {
    std::optional<std::string> translated(text);
    unsigned seen = 0;
#pragma GCC unroll 8
    for (char& byte : *translated) {
      const unsigned other = table_[static_cast<std::uint8_t>(byte)];
      byte = static_cast<char>(other);
      seen |= other;
    }
    if ((seen & absent) != 0) translated.reset();
    return translated;
  }

 private:
  static constexpr std::uint16_t absent = 0x100;

  std::array<std::uint16_t, 256> table_{};
};

}  // namespace psgate::ccsid
