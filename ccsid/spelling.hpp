// Private to this library.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace psgate::ccsid {

// The bytes of one character and then their number, packed so that one load reads them and one store writes them.
class Spelling {
 public:
  static constexpr std::size_t longest = 3;

  Spelling() = default;
  explicit Spelling(std::string_view bytes) {
    std::array<char, sizeof packed_> parts{};
    bytes.copy(parts.data(), longest);
    parts.back() = static_cast<char>(bytes.size());
    packed_ = std::bit_cast<std::uint32_t>(parts);
  }

  [[nodiscard]] std::size_t size() const {
    return std::endian::native == std::endian::little ? packed_ >> 24 : packed_ & 0xFF;
  }

  // It writes sizeof(Spelling) bytes, of which only size() mean anything.
  void write(char* out) const { std::memcpy(out, &packed_, sizeof packed_); }

 private:
  std::uint32_t packed_ = 0;
};

}  // namespace psgate::ccsid
