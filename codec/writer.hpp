#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstring>
#include <type_traits>
#include <utility>

#include "codec/label.hpp"

namespace psgate::codec {

struct Md;

// Encodes the fields that a structure lists in its `fields` function; Reader is its twin. The first fault sticks.
class Writer {
 public:
  // What to do with text that no longer fits its field in the new code page.
  enum class Overflow { refuse, cut };

  explicit Writer(Coding coding, Overflow overflow = Overflow::refuse)
      : coding_(coding), page_(ccsid::traits_of(coding.ccsid)), overflow_(overflow) {}

  template <class Structure>
  void structure(const Structure& value) {
    const Context outer = std::exchange(context_, {Structure::name, size_});
    Structure::fields(value, *this);
    if (context_.length_offset) patch_length(*context_.length_offset, size_ - context_.start);
    context_ = outer;
  }
  // The same, but faster, since every put and get has one.
  void structure(const Md& value);

  template <class T>
    requires std::integral<T> || std::is_enum_v<T>
  void integer(std::string_view /*field*/, T value) {
    store<sizeof(T)>(extend(sizeof(T)), static_cast<std::uint64_t>(value), coding_.little_endian());
  }
  void big_endian(std::string_view /*field*/, std::uint32_t value) {
    store<sizeof value>(extend(sizeof value), value, false);
  }
  template <std::size_t Size>
  void bytes(std::string_view /*field*/, const ByteArray<Size>& value) {
    append(view_of(value));
  }
  void text(std::string_view field, std::string_view value, std::size_t width) {
    const bool is_own_spelling =
        value.empty() ? !page_.wide : page_.extends_ascii && value.size() <= width && is_printable_ascii(value);
    is_own_spelling ? pad(value, width) : convert_and_pad(field, value, width);
  }
  void eye_catcher(std::string_view id) { text("StrucId", id, id.size()); }
  void version(std::int32_t value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void reserved(std::size_t size) { extend(size); }
  void struc_length(std::size_t /*fixed_size*/) { context_.length_offset = length_placeholder(); }
  void tail(std::string_view /*field*/, ByteView value) { append(value); }
  [[nodiscard]] static bool has(std::size_t /*size*/) { return true; }

  void append(ByteView bytes) { std::ranges::copy(bytes, extend(bytes.size())); }
  void pad_to_word(char padding) {
    while (size_ % 4 != 0) *extend(1) = padding;
  }
  // Leaves room for a length that is known later, and returns its offset.
  std::size_t length_placeholder();
  void patch_length(std::size_t offset, std::size_t length);

  [[nodiscard]] Coding coding() const { return coding_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Result<Bytes> finish();

  bool is_for_java = false;  // Internal. IBM's Java client spells the MQCHARV strings of a channel in its own way.

 private:
  struct Context {
    std::string_view structure;
    std::size_t start = 0;
    std::optional<std::size_t> length_offset;
  };

  template <std::size_t Size>
  static void store(char* place, std::uint64_t value, bool little_endian) {
    const bool is_native = little_endian == (std::endian::native == std::endian::little);
    const std::uint64_t at_start = little_endian ? value : value << 8 * (sizeof value - Size);
    const std::uint64_t ordered = is_native ? at_start : __builtin_bswap64(at_start);
    std::memcpy(place, &ordered, Size);
  }
  // Adds so many zeros, and says where they start.
  char* extend(std::size_t size) {
    if (size > bytes_.size() - size_) grow(size);
    return bytes_.data() + std::exchange(size_, size_ + size);
  }
  void grow(std::size_t size);
  void pad(ByteView bytes, std::size_t width) {
    char* const place = extend(width);
    std::fill_n(place, width, page_.blank());
    std::ranges::copy(bytes, place);
  }
  void convert_and_pad(std::string_view field, std::string_view value, std::size_t width);

  Coding coding_;
  ccsid::Traits page_;
  Overflow overflow_;
  Bytes bytes_;  // Zeros from size_ on.
  std::size_t size_ = 0;
  Context context_;
  std::optional<Error> error_;
};

template <class Structure>
[[nodiscard]] Result<Bytes> write(const Structure& value, Coding coding) {
  Writer writer(coding);
  writer.structure(value);
  return writer.finish();
}

// The label with no Format if its own cannot be written whole: what was left of it might name another format.
[[nodiscard]] Label writable_label(Label label, Coding coding);

// Puts a header, written as `coding` says, in front of a message and repairs the chain. Text that outgrows its field
// is cut, since a message must not become undeliverable over a name.
template <class Header>
[[nodiscard]] Result<Spliced> prepend(Header header, Coding coding, Spliced message) {
  header.next = writable_label(std::move(message.label), coding);
  Writer writer(coding, Writer::Overflow::cut);
  writer.structure(header);
  PSGATE_TRY(Bytes bytes, writer.finish());
  return Spliced{{std::string(Header::format), coding}, std::move(bytes) + message.headers, message.body};
}

}  // namespace psgate::codec
