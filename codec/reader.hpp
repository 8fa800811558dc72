#pragma once

#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include "codec/label.hpp"

namespace psgate::codec {

struct Md;

// Decodes the fields that a structure lists in its `fields` function; Writer is its twin. The first fault sticks and
// later reads do nothing, so that field lists need no error handling.
class Reader {
 public:
  Reader(ByteView message, Coding coding, std::size_t start = 0)
      : message_(message), coding_(coding), page_(ccsid::traits_of(coding.ccsid)), offset_(start) {}

  // Reads a structure that has a `name`, the `reason` that MQ gives when it is malformed, and `fields`.
  template <class Structure>
  void structure(Structure& value) {
    const Context outer = enter(Structure::name, Structure::reason);
    Structure::fields(value, *this);
    context_ = outer;
  }
  // The same, but faster, since every put and get has one.
  void structure(Md& value);

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void integer(std::string_view field, T& value) {
    value = static_cast<T>(unsigned_integer<sizeof(T)>(field, coding_.little_endian()));
  }
  void big_endian(std::string_view field, std::uint32_t& value) {
    value = static_cast<std::uint32_t>(unsigned_integer<sizeof value>(field, false));
  }
  template <std::size_t Size>
  void bytes(std::string_view field, ByteArray<Size>& value) {
    std::ranges::copy(take(field, Size), value.begin());
  }
  void text(std::string_view field, std::string& value, std::size_t width);
  void eye_catcher(std::string_view id);
  void version(std::int32_t& value, std::int32_t lowest, std::int32_t highest);
  void reserved(std::size_t size) { take("Reserved", size); }

  // A structure with a variable part calls struc_length() in its place and tail() for whatever the length covers
  // beyond the fixed fields.
  void struc_length(std::size_t fixed_size);
  void tail(std::string_view field, Bytes& value);
  // Whether a structure that has grown over the releases goes on for so many bytes.
  [[nodiscard]] bool has(std::size_t size) const { return remaining() >= size; }

  ByteView take(std::string_view field, std::size_t size) {
    if (error_) return {};
    field_ = field;
    field_offset_ = offset_;
    if (size > remaining()) return reject_truncated(size);
    return {message_.data() + std::exchange(offset_, offset_ + size), size};
  }
  // Blames the field that was read last.
  void reject(std::string detail, std::optional<Reason> reason = {}, bool truncated = false);
  // Internal. The same for a number out of range. Says so if it would be at most `highest` in the other byte order.
  void reject_number(std::int32_t value, std::size_t highest, std::string detail, std::optional<Reason> reason = {},
                     bool truncated = false);

  [[nodiscard]] bool ok() const { return !error_; }
  [[nodiscard]] Status status() const { return error_ ? Status(tl::make_unexpected(*error_)) : Status(); }
  [[nodiscard]] Coding coding() const { return coding_; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] std::size_t remaining() const { return message_.size() - offset_; }
  [[nodiscard]] ByteView rest() const { return message_.substr(offset_); }

  struct Context {
    std::string_view structure;
    Reason reason = Reason::unexpected_error;
    std::size_t start = 0, end = 0, length_offset = 0;
  };
  // For structures too irregular for a field list. Returns the enclosing context.
  Context enter(std::string_view structure, Reason reason) {
    return std::exchange(context_, {structure, reason, offset_, offset_});
  }

 private:
  template <std::size_t Size>
  std::uint64_t unsigned_integer(std::string_view field, bool little_endian) {
    const ByteView bytes = take(field, Size);
    if (bytes.empty()) return 0;
    std::uint64_t as_big = 0, as_little = 0;
#pragma GCC unroll 8
    for (std::size_t index = 0; index < Size; ++index) {
      const std::uint64_t byte = static_cast<std::uint8_t>(bytes[index]);
      as_big |= byte << 8 * (Size - 1 - index);
      as_little |= byte << 8 * index;
    }
    return little_endian ? as_little : as_big;
  }
  [[gnu::cold]] ByteView reject_truncated(std::size_t size);

  ByteView message_;
  Coding coding_;
  ccsid::Traits page_;
  std::size_t offset_;
  Context context_;
  std::string_view field_;
  std::size_t field_offset_ = 0;
  std::optional<Error> error_;
};

template <class Structure>
[[nodiscard]] Result<Structure> read(Reader& reader) {
  Result<Structure> value;  // The one thing returned, so that it is never moved.
  reader.structure(*value);
  if (!reader.ok()) value = tl::make_unexpected(reader.status().error());
  return value;
}

// For a length or version that is absurd as read but sensible with its bytes reversed: the commonest mislabelling.
[[nodiscard]] std::string byte_order_hint(std::int32_t value, std::size_t highest_sensible);

}  // namespace psgate::codec
