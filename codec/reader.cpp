#include "codec/reader.hpp"

#include <boost/endian/conversion.hpp>

namespace psgate::codec {

std::string byte_order_hint(std::int32_t value, std::size_t highest_sensible) {
  const std::int32_t reversed = boost::endian::endian_reverse(value);
  if (reversed <= 0 || static_cast<std::size_t>(reversed) > highest_sensible) return {};
  return fmt::format("; in the other byte order it is {}, so check the Encoding that describes this structure",
                     reversed);
}

Reader::Context Reader::enter(std::string_view structure, Reason reason) {
  return std::exchange(context_, {structure, reason, offset_, offset_});
}

ByteView Reader::take(std::string_view field, std::size_t size) {
  if (error_) return {};
  field_ = field;
  field_offset_ = offset_;
  if (size > remaining()) {
    reject(fmt::format("needs {} bytes but {} remain", size, remaining()), {}, true);
    return {};
  }
  return message_.substr(std::exchange(offset_, offset_ + size), size);
}

void Reader::reject(std::string detail, std::optional<Reason> reason, bool truncated) {
  if (error_) return;
  error_ = Error{reason.value_or(context_.reason), std::move(detail), fmt::format("{}.{}", context_.structure, field_),
                 field_offset_, truncated};
}

std::uint64_t Reader::unsigned_integer(std::string_view field, std::size_t size, bool little_endian) {
  const ByteView bytes = take(field, size);
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[little_endian ? bytes.size() - 1 - i : i]);
  }
  return value;
}

void Reader::text(std::string_view field, std::string& value, std::size_t width) {
  ByteView bytes = take(field, width);
  bytes = bytes.substr(0, bytes.find('\0'));
  bytes = bytes.substr(0, bytes.find_last_not_of(blank_of(coding_)) + 1);
  value.clear();
  if (bytes.empty()) return;
  auto decoded = decode_text(bytes, coding_);
  if (!decoded) return reject(std::move(decoded.error().detail), decoded.error().reason);
  value = std::move(*decoded);
}

void Reader::eye_catcher(std::string_view id) {
  const ByteView found = take("StrucId", id.size());
  if (!ok()) return;
  if (!ccsid::is_supported(coding_.ccsid) || ccsid::is_wide(coding_.ccsid)) {
    return reject(fmt::format("a header cannot be read in CCSID {}", coding_.ccsid), Reason::source_ccsid_error);
  }
  const auto reads_in = [&](std::int32_t ccsid) { return ccsid::convert_exactly(id, ccsid::utf8, {ccsid}) == found; };
  if (reads_in(coding_.ccsid)) return;

  std::string detail = fmt::format("expected '{}' in CCSID {} but found X'{}'", id, coding_.ccsid, to_hex(found));
  if (reads_in(500) || reads_in(ccsids::latin1)) {
    detail += fmt::format("; that is '{}' in {}, so check the CodedCharSetId that describes this structure", id,
                          reads_in(500) ? "EBCDIC" : "ASCII");
  }
  reject(std::move(detail));
}

void Reader::version(std::int32_t& value, std::int32_t lowest, std::int32_t highest) {
  integer("Version", value);
  if (!ok() || (value >= lowest && value <= highest)) return;
  const auto expected = lowest == highest ? std::to_string(lowest) : fmt::format("{} to {}", lowest, highest);
  reject(fmt::format("expected {} but found {}{}", expected, value,
                     byte_order_hint(value, static_cast<std::size_t>(highest))));
}

void Reader::struc_length(std::size_t fixed_size) {
  std::int32_t length = 0;
  integer("StrucLength", length);
  if (!ok()) return;
  const std::size_t available = message_.size() - context_.start;
  if (std::cmp_less(length, fixed_size)) {
    return reject(fmt::format("is {} but the fixed fields alone take {}{}", length, fixed_size,
                              byte_order_hint(length, available)));
  }
  if (std::cmp_greater(length, available)) {
    const std::string hint = byte_order_hint(length, available);
    return reject(fmt::format("is {} but {} bytes remain{}", length, available, hint), {}, hint.empty());
  }
  context_.end = context_.start + static_cast<std::size_t>(length);
  context_.length_offset = field_offset_;
}

void Reader::tail(std::string_view field, Bytes& value) {
  // A later version has more fixed fields than struc_length() was told of.
  if (ok() && offset_ > context_.end) {
    field_ = "StrucLength";
    field_offset_ = context_.length_offset;
    reject(fmt::format("is {} but the fixed fields alone take {}", context_.end - context_.start,
                       offset_ - context_.start));
  }
  value = take(field, context_.end - offset_);
}

}  // namespace psgate::codec
