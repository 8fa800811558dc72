// Reading what is in its usual form, with no copies and no reasons. A reader of this kind declines anything else, and
// its caller turns to the general code, which alone reports faults. fuzz/plain_fuzzer.cpp holds the two to one answer.
#pragma once

#include <boost/endian/conversion.hpp>
#include <boost/integer.hpp>
#include <cassert>
#include <cstring>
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
    std::int32_t value = 0;
    integer({}, value);
    return value;
  }

  // For a structure's `fields`.
  template <class T>
  void integer(std::string_view /*field*/, T& value) {
    value = static_cast<T>(little_endian_ ? number<sizeof(T), Order::little>() : number<sizeof(T), Order::big>());
  }
  void big_endian(std::string_view /*field*/, std::uint32_t& value) {
    value = static_cast<std::uint32_t>(number<sizeof value, Order::big>());
  }
  template <std::size_t Size>
  void bytes(std::string_view /*field*/, ByteArray<Size>& value) {
    std::memcpy(value.data(), take(Size).data(), Size);
  }
  void reserved(std::size_t size) { take(size); }

 private:
  using Order = boost::endian::order;

  template <std::size_t Size, Order Which>
  std::uint64_t number() {
    using Unsigned = typename boost::uint_t<8 * Size>::exact;
    return boost::endian::endian_load<Unsigned, Size, Which>(reinterpret_cast<const unsigned char*>(take(Size).data()));
  }

  ByteView rest_;
  bool little_endian_;
};

[[nodiscard]] inline ByteView without_trailing_blanks_and_nuls(ByteView text, char blank = ' ') {
  while (!text.empty() && (text.back() == blank || text.back() == '\0')) text.remove_suffix(1);
  return text;
}

// Most of most fields is padding. This takes it off the end eight bytes at a time, and may leave some.
[[nodiscard]] inline ByteView without_words_of(ByteView field, char blank) {
  const std::uint64_t blanks = std::uint64_t{0x0101010101010101} * static_cast<std::uint8_t>(blank);
  for (std::uint64_t last = 0; field.size() >= sizeof last; field.remove_suffix(sizeof last)) {
    std::memcpy(&last, &field[field.size() - sizeof last], sizeof last);
    if (last != blanks && last != 0) break;
  }
  return field;
}

// Accepts a part of what Reader does. The bytes must hold the structure's fixed fields.
class PlainStructureReader : public PlainReader {
 public:
  PlainStructureReader(ByteView bytes, Coding coding)
      : PlainReader(bytes, coding), size_(bytes.size()), coding_(coding), page_(ccsid::traits_of(coding.ccsid)) {}

  [[nodiscard]] bool ok() const { return ok_; }

  void eye_catcher(std::string_view id) {
    const ByteView found = take(id.size());
    ok_ = page_.extends_ascii ? found == id : page_.ebcdic && is_in_page(id, found, coding_);
  }
  void version(std::int32_t& value, std::int32_t lowest, std::int32_t highest) {
    value = word();
    ok_ = ok_ && value >= lowest && value <= highest;
  }
  void struc_length(std::size_t fixed_size) {
    const auto length = static_cast<std::size_t>(word());
    ok_ = ok_ && length >= fixed_size && length <= size_;
    tail_size_ = length - fixed_size;
  }
  void text(std::string_view /*field*/, std::string& value, std::size_t width) {
    const char blank = page_.blank();
    const ByteView bytes = without_trailing_blanks_and_nuls(without_words_of(take(width), blank), blank);
    value.clear();
    if (bytes.empty()) return;
    if (page_.extends_ascii) {
      ok_ = ok_ && is_printable_ascii(bytes);
      value.append(bytes);
    } else {
      ok_ = ok_ && decode(bytes, coding_, value);
    }
  }
  void tail(std::string_view /*field*/, ByteView& value) {
    if (ok_) value = take(tail_size_);
  }

 private:
  [[gnu::noinline]] static bool is_in_page(std::string_view text, ByteView bytes, Coding coding) {
    return ccsid::convert_exactly(text, ccsid::utf8, coding.page()) == bytes;
  }
  [[gnu::noinline]] static bool decode(ByteView bytes, Coding coding, std::string& text) {
    auto decoded = ccsid::convert_exactly(bytes, coding.page(), ccsid::utf8);
    if (decoded) text = std::move(*decoded);
    return decoded && bytes.find('\0') == ByteView::npos;
  }

  std::size_t size_, tail_size_ = 0;
  Coding coding_;
  ccsid::Traits page_;
  bool ok_ = false;
};

}  // namespace psgate::codec
