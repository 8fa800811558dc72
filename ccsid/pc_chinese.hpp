// CCSID 1381, simplified Chinese on PCs, which ICU lacks. Private to this library.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace psgate::ccsid {

// It shares GB 2312 with CCSID 1383, from whose table it is made. Its other characters lie elsewhere, many of them
// under first bytes that 1383 takes for whole characters.
class PcChinese {
 public:
  static constexpr std::int32_t ccsid = 1381, relative = 1383;

  // `decode` is given each pair of bytes from A1A1 on alone, and gives what that is in 1383.
  explicit PcChinese(const auto& decode) {
    for (unsigned first = lowest_second; first <= highest_byte; ++first) {
      for (unsigned second = lowest_second; second <= highest_byte; ++second) {
        adopt(first, second, decode(std::string{static_cast<char>(first), static_cast<char>(second)}));
      }
    }
    add_own_characters();
  }

  // As Converter's.
  [[nodiscard]] std::u16string decode(std::string_view bytes, std::size_t& substituted) const;
  [[nodiscard]] std::string encode(std::u16string_view text, std::size_t& substituted) const;
  [[nodiscard]] static std::size_t unfinished_size(std::string_view bytes);

 private:
  static constexpr unsigned lowest_first = 0x8C, lowest_second = 0xA1, highest_byte = 0xFE;
  static constexpr std::uint16_t none = 0xFFFF;

  [[nodiscard]] static bool is_first(char byte);
  // Removes one character's bytes, or one stray byte, from the start.
  [[nodiscard]] static unsigned take_code(std::string_view& bytes);
  void adopt(unsigned first, unsigned second, std::u16string_view in_relative);
  void add_own_characters();
  void add(unsigned code, unsigned character);

  std::vector<std::uint16_t> characters_ = std::vector<std::uint16_t>(0x10000, none), codes_ = characters_;
};

}  // namespace psgate::ccsid
