#include "codec/writer.hpp"

namespace psgate::codec {

void Writer::unsigned_integer(std::uint64_t value, std::size_t size, bool little_endian) {
  for (std::size_t i = 0; i < size; ++i) {
    bytes_.push_back(static_cast<char>(value >> 8 * (little_endian ? i : size - 1 - i)));
  }
}

void Writer::text(std::string_view field, std::string_view value, std::size_t width) {
  Result<Bytes> encoded = value.empty() ? Bytes() : encode_text(value, coding_);
  if (ccsid::is_wide(coding_.ccsid)) {
    encoded = fail(Reason::target_ccsid_error, "a header cannot be written in CCSID {}", coding_.ccsid);
  } else if (encoded && encoded->size() > width && overflow_ == Overflow::cut) {
    encoded = ccsid::cut(*encoded, coding_.page(), width);
  } else if (encoded && encoded->size() > width) {
    encoded = fail(Reason::converted_string_too_big, "{} takes {} bytes in CCSID {}, and the field has {}",
                   quoted(value), encoded->size(), coding_.ccsid, width);
  }
  if (encoded) {
    bytes_.append(*encoded).append(width - encoded->size(), blank_of(coding_));
  } else if (!error_) {
    error_ = std::move(encoded.error());
    error_->field = fmt::format("{}.{}", context_.structure, field);
  }
}

std::size_t Writer::length_placeholder() {
  reserved(4);
  return bytes_.size() - 4;
}

void Writer::patch_length(std::size_t offset, std::size_t length) {
  Writer patch(coding_);
  patch.integer({}, static_cast<std::int32_t>(length));
  bytes_.replace(offset, 4, patch.bytes_);
}

Result<Bytes> Writer::finish() {
  if (error_) return tl::make_unexpected(*error_);
  return std::move(bytes_);
}

Label writable_label(Label label, Coding coding) {
  const auto format = ccsid::convert_exactly(label.format, ccsid::utf8, coding.page());
  if (!format || format->size() > Label::format_width) label.format = formats::none;
  return label;
}

}  // namespace psgate::codec
