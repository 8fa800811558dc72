#include "codec/plain_writer.hpp"

namespace psgate::codec {
namespace {

bool has_plain_fields(const Label& next, Coding coding) {
  return next.format.size() <= Label::format_width && is_printable_ascii(next.format) &&
         ccsid::traits_of(coding.ccsid).extends_ascii;
}

// Returns a writer that stands at the header's tail.
template <class Structure>
PlainWriter open_header(std::size_t tail_size, Coding coding, Spliced& message) {
  const std::size_t size = Structure::fixed_size + tail_size;
  message.headers.insert(0, size, ' ');
  PlainWriter writer(message.headers.data(), coding, size);
  Structure header;
  header.next = std::exchange(message.label, {std::string(Structure::format), coding});
  Structure::fields(header, writer);
  return writer;
}

}  // namespace

bool prepend_plain_rfh(ByteView name_value_string, Coding coding, Spliced& message) {
  if (!has_plain_fields(message.label, coding)) return false;
  const std::size_t size = padded_to_word(name_value_string.size());
  open_header<Rfh>(size, coding, message).padded(name_value_string, size);
  return true;
}

bool prepend_plain_rfh2(std::span<const FolderText> folders, Coding coding, Spliced& message) {
  if (!has_plain_fields(message.label, coding)) return false;
  std::size_t size = 0;
  for (const FolderText& folder : folders) size += sizeof(std::int32_t) + padded_to_word(folder.xml.size());
  PlainWriter writer = open_header<Rfh2>(size, coding, message);
  for (const FolderText& folder : folders) {
    writer.length(padded_to_word(folder.xml.size()));
    writer.padded(folder.xml, padded_to_word(folder.xml.size()));
  }
  return true;
}

}  // namespace psgate::codec
