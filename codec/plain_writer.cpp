#include "codec/plain_writer.hpp"

#include <boost/endian/conversion.hpp>
#include <utility>

namespace psgate::codec {
namespace {

// Writes a header's fields over blanks, which are therefore its padding.
class PlainWriter {
 public:
  PlainWriter(char* place, std::size_t size, Coding coding)
      : place_(place), size_(size), little_endian_(coding.little_endian()) {}

  void integer(std::string_view /*field*/, std::integral auto value) {
    auto* bytes = reinterpret_cast<unsigned char*>(std::exchange(place_, place_ + sizeof(std::int32_t)));
    const auto word = static_cast<std::int32_t>(value);
    little_endian_ ? boost::endian::store_little_s32(bytes, word) : boost::endian::store_big_s32(bytes, word);
  }
  void text(std::string_view /*field*/, std::string_view value, std::size_t width) {
    value.copy(std::exchange(place_, place_ + width), width);
  }
  void eye_catcher(std::string_view id) { text("StrucId", id, id.size()); }
  void version(std::int32_t value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void struc_length(std::size_t /*fixed_size*/) { integer("StrucLength", size_); }
  void tail(std::string_view /*field*/, ByteView /*value*/) {}  // The caller goes on to write it.

 private:
  char* place_;
  std::size_t size_;
  bool little_endian_;
};

bool has_plain_fields(const Label& next, Coding coding) {
  return next.format.size() <= Label::format_width && is_printable_ascii(next.format) &&
         ccsid::traits_of(coding.ccsid).extends_ascii;
}

// Returns a writer that stands at the header's tail.
template <class Structure>
PlainWriter open_header(std::size_t tail_size, Coding coding, Spliced& message) {
  const std::size_t size = Structure::fixed_size + tail_size;
  message.headers.insert(0, size, ' ');
  PlainWriter writer(message.headers.data(), size, coding);
  Structure header;
  header.next = std::exchange(message.label, {std::string(Structure::format), coding});
  Structure::fields(header, writer);
  return writer;
}

}  // namespace

bool prepend_plain_rfh(ByteView name_value_string, Coding coding, Spliced& message) {
  if (!has_plain_fields(message.label, coding)) return false;
  const std::size_t size = padded_to_word(name_value_string.size());
  open_header<Rfh>(size, coding, message).text("NameValueString", name_value_string, size);
  return true;
}

bool prepend_plain_rfh2(std::span<const FolderText> folders, Coding coding, Spliced& message) {
  if (!has_plain_fields(message.label, coding)) return false;
  std::size_t size = 0;
  for (const FolderText& folder : folders) size += sizeof(std::int32_t) + padded_to_word(folder.xml.size());
  PlainWriter writer = open_header<Rfh2>(size, coding, message);
  for (const FolderText& folder : folders) {
    writer.integer("NameValueLength", padded_to_word(folder.xml.size()));
    writer.text("NameValueData", folder.xml, padded_to_word(folder.xml.size()));
  }
  return true;
}

}  // namespace psgate::codec
