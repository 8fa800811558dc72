#pragma once

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "codec/label.hpp"

namespace psgate::codec::channel {

// A Writer for the structures that every segment and reply begins with. They are short and have no text, so it needs no
// memory and cannot fail.
class ShortWriter {
 public:
  template <class Structure>
  ShortWriter(const Structure& value, Coding coding) : little_endian_(coding.little_endian()) {
    Structure::fields(value, *this);
  }

  [[nodiscard]] ByteView view() const { return view_of(bytes_).substr(0, size_); }

  template <class T>
  void integer(std::string_view /*field*/, T value) {
    const auto number = static_cast<std::uint64_t>(value);
    little_endian_ ? store<sizeof(T), Order::little>(number) : store<sizeof(T), Order::big>(number);
  }
  void big_endian(std::string_view /*field*/, std::uint32_t value) { store<sizeof value, Order::big>(value); }
  template <std::size_t Size>
  void bytes(std::string_view /*field*/, const ByteArray<Size>& value) {
    std::ranges::copy(value, extend(Size));
  }
  void reserved(std::size_t size) { extend(size); }

 private:
  using Order = boost::endian::order;

  template <std::size_t Size, Order Which>
  void store(std::uint64_t number) {
    boost::endian::endian_store<std::uint64_t, Size, Which>(extend(Size), number);
  }
  std::uint8_t* extend(std::size_t size) {
    size_ += size;
    return &bytes_.at(size_ - 1) + 1 - size;
  }

  bool little_endian_;
  ByteArray<32> bytes_{};
  std::size_t size_ = 0;
};

}  // namespace psgate::codec::channel
