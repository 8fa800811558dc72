#include "codec/writer.hpp"

#include "codec/md.hpp"
#include "codec/plain_reader.hpp"
#include "codec/plain_writer.hpp"

namespace psgate::codec {
namespace {

// Flattened, the list of fields becomes a row of stores. Gives the size of the MQMD, or declines with 0.
[[gnu::flatten, gnu::hot]] std::size_t write_plain_md(const Md& md, Coding coding, char* place) {
  PlainWriter writer(place, coding);
  Md::fields(md, writer);
  return writer.ok() ? static_cast<std::size_t>(writer.place() - place) : 0;
}

}  // namespace

void Writer::structure(const Md& value) {
  if (!page_.extends_ascii) return structure<Md>(value);
  char* const place = extend(Md::version2_size);
  const std::size_t size = write_plain_md(value, coding_, place);
  size_ -= Md::version2_size - size;
  if (size > 0) return;
  std::fill_n(place, Md::version2_size, '\0');
  structure<Md>(value);
}

void Writer::grow(std::size_t size) {
  constexpr std::size_t spare = 600;  // The structures of most calls.
  bytes_.resize(size_ + size + spare);
}

void Writer::convert_and_pad(std::string_view field, std::string_view value, std::size_t width) {
  Result<Bytes> encoded = value.empty() ? Bytes() : encode_text(value, coding_);
  if (page_.wide) {
    encoded = fail(Reason::target_ccsid_error, "a header cannot be written in CCSID {}", coding_.ccsid);
  } else if (encoded && encoded->size() > width && overflow_ == Overflow::cut) {
    encoded = ccsid::cut(*encoded, coding_.page(), width);
  } else if (encoded && encoded->size() > width) {
    encoded = fail(Reason::converted_string_too_big, "{} takes {} bytes in CCSID {}, and the field has {}",
                   quoted(value), encoded->size(), coding_.ccsid, width);
  }
  if (encoded) {
    pad(*encoded, width);
  } else if (!error_) {
    error_ = std::move(encoded.error());
    error_->field = fmt::format("{}.{}", context_.structure, field);
  }
}

std::size_t Writer::length_placeholder() {
  reserved(4);
  return size_ - 4;
}

void Writer::patch_length(std::size_t offset, std::size_t length) {
  store<4>(&bytes_.at(offset), length, coding_.little_endian());
}

Result<Bytes> Writer::finish() {
  if (error_) return tl::make_unexpected(*error_);
  bytes_.resize(std::exchange(size_, 0));
  Result<Bytes> written(std::move(bytes_));
  bytes_.clear();
  return written;
}

Label writable_label(Label label, Coding coding) {
  const auto format = ccsid::convert_exactly(label.format, ccsid::utf8, coding.page());
  if (!format || format->size() > Label::format_width) label.format = formats::none;
  return label;
}

}  // namespace psgate::codec
