// Writing structures in place, where their text needs no conversion. This gives the bytes that Writer would, or
// declines.
#pragma once

#include <boost/endian/conversion.hpp>
#include <boost/integer.hpp>
#include <cstring>
#include <utility>

#include "codec/rfh.hpp"

namespace psgate::codec {

// Its caller makes sure of the room and, for a structure with text, that the code page extends ASCII.
class PlainWriter {
 public:
  // `size` is for a structure that gives its own length.
  PlainWriter(char* place, Coding coding, std::size_t size = 0)
      : place_(place), size_(size), little_endian_(coding.little_endian()) {}

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] char* place() const { return place_; }

  template <class T>
  void integer(std::string_view /*field*/, T value) {
    little_endian_ ? store<Order::little>(value) : store<Order::big>(value);
  }
  void big_endian(std::string_view /*field*/, std::uint32_t value) { store<Order::big>(value); }
  template <std::size_t Size>
  void bytes(std::string_view /*field*/, const ByteArray<Size>& value) {
    std::memcpy(skip(Size), value.data(), Size);
  }
  void reserved(std::size_t size) { std::memset(skip(size), 0, size); }
  void text(std::string_view /*field*/, std::string_view value, std::size_t width) {
    ok_ = ok_ && value.size() <= width && is_printable_ascii(value);
    padded(value, width);
  }
  // For text that is in the code page already.
  void padded(ByteView value, std::size_t width) {
    std::memset(place_, ' ', width);
    value.copy(skip(width), width);
  }
  void eye_catcher(std::string_view id) { padded(id, id.size()); }
  void version(std::int32_t value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void struc_length(std::size_t /*fixed_size*/) { length(size_); }
  void length(std::size_t size) { integer({}, static_cast<std::int32_t>(size)); }
  void tail(std::string_view /*field*/, ByteView /*value*/) {}  // The caller goes on to write it.

 private:
  using Order = boost::endian::order;

  char* skip(std::size_t size) { return std::exchange(place_, place_ + size); }
  template <Order Which, class T>
  void store(T value) {
    using Unsigned = typename boost::uint_t<8 * sizeof value>::exact;
    boost::endian::endian_store<Unsigned, sizeof value, Which>(reinterpret_cast<unsigned char*>(skip(sizeof value)),
                                                               static_cast<Unsigned>(value));
  }

  char* place_;
  std::size_t size_;
  bool little_endian_, ok_ = true;
};

// These put a header in front of a message as prepend() would, or decline and leave the message as it was. The string
// is already in the code page, and lacks only its padding.
[[nodiscard]] bool prepend_plain_rfh(ByteView name_value_string, Coding coding, Spliced& message);
[[nodiscard]] bool prepend_plain_rfh2(std::span<const FolderText> folders, Coding coding, Spliced& message);

}  // namespace psgate::codec
