// Reading what is in its usual form, with no copies and no reasons. A reader of this kind declines anything else, and
// its caller turns to the general code, which alone reports faults. fuzz/plain_fuzzer.cpp holds the two to one answer.
#pragma once

#include <boost/endian/conversion.hpp>
#include <cassert>
#include <utility>

#include "codec/label.hpp"

namespace psgate::codec {

// Takes fields off the front of some bytes. Its caller makes sure that they are there.
class PlainReader {
 public:
  static constexpr std::size_t word_size = 4;

  PlainReader(ByteView bytes, Coding coding) : rest_(bytes), little_endian_(coding.little_endian()) {}

  [[nodiscard]] ByteView rest() const { return rest_; }
  // False for a negative size.
  [[nodiscard]] bool has(std::integral auto size) const { return static_cast<std::size_t>(size) <= rest_.size(); }

  ByteView take(std::integral auto size) {
    assert(has(size));
    const ByteView taken(rest_.data(), static_cast<std::size_t>(size));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::int32_t word() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(take(word_size).data());
    return little_endian_ ? boost::endian::load_little_s32(bytes) : boost::endian::load_big_s32(bytes);
  }
  // For a structure's `fields`.
  template <class T>
    requires(sizeof(T) == word_size)
  void integer(std::string_view /*field*/, T& value) {
    value = static_cast<T>(word());
  }

 private:
  ByteView rest_;
  bool little_endian_;
};

[[nodiscard]] inline ByteView without_trailing_blanks_and_nuls(ByteView text, char blank = ' ') {
  while (!text.empty() && (text.back() == blank || text.back() == '\0')) text.remove_suffix(1);
  return text;
}

}  // namespace psgate::codec
