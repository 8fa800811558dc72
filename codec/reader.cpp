#include "codec/reader.hpp"

#include <boost/endian/conversion.hpp>

#include "codec/md.hpp"
#include "codec/plain_reader.hpp"

namespace psgate::codec {
namespace {

ByteView without_padding(ByteView field, char blank) {
  field = without_words_of(field, blank);
  if (field.empty()) return field;
  field = field.substr(0, field.find('\0'));
  return field.substr(0, field.find_last_not_of(blank) + 1);
}

// Flattened, the list of fields becomes a row of loads. Gives the size of the MQMD, or declines with 0.
[[gnu::flatten, gnu::hot]] std::size_t read_plain_md(ByteView bytes, Coding coding, Md& md) {
  if (bytes.size() < Md::version2_size) return 0;
  PlainStructureReader reader(bytes, coding);
  Md::fields(md, reader);
  return reader.ok() ? bytes.size() - reader.rest().size() : 0;
}

}  // namespace

void Reader::structure(Md& value) {
  const std::size_t size = ok() ? read_plain_md(rest(), coding_, value) : 0;
  size > 0 ? void(take(Md::name, size)) : structure<Md>(value);
}

std::string byte_order_hint(std::int32_t value, std::size_t highest_sensible) {
  const std::int32_t reversed = boost::endian::endian_reverse(value);
  if (reversed <= 0 || static_cast<std::size_t>(reversed) > highest_sensible) return {};
  return fmt::format("; in the other byte order it is {}, so check the Encoding that describes this structure",
                     reversed);
}

ByteView Reader::reject_truncated(std::size_t size) {
  reject(fmt::format("needs {} bytes but {} remain", size, remaining()), {}, true);
  return {};
}

void Reader::reject(std::string detail, std::optional<Reason> reason, bool truncated) {
  if (error_) return;
  error_ = Error{reason.value_or(context_.reason), std::move(detail), fmt::format("{}.{}", context_.structure, field_),
                 field_offset_, truncated};
}

void Reader::reject_number(std::int32_t value, std::size_t highest, std::string detail, std::optional<Reason> reason,
                           bool truncated) {
  if (error_) return;
  const std::string hint = byte_order_hint(value, highest);
  reject(std::move(detail) + hint, reason, truncated);
  error_->other_byte_order = !hint.empty();
}

void Reader::text(std::string_view field, std::string& value, std::size_t width) {
  const ByteView bytes = without_padding(take(field, width), page_.blank());
  value.clear();
  if (bytes.empty()) return;
  if (page_.extends_ascii && is_printable_ascii(bytes)) {
    value.append(bytes);
    return;
  }
  auto decoded = decode_text(bytes, coding_);
  if (!decoded) return reject(std::move(decoded.error().detail), decoded.error().reason);
  value = std::move(*decoded);
}

void Reader::eye_catcher(std::string_view id) {
  const ByteView found = take("StrucId", id.size());
  if (!ok() || (page_.extends_ascii && found == id)) return;
  if (!page_.supported || page_.wide) {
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
  reject_number(value, static_cast<std::size_t>(highest), fmt::format("expected {} but found {}", expected, value));
}

void Reader::struc_length(std::size_t fixed_size) {
  std::int32_t length = 0;
  integer("StrucLength", length);
  if (!ok()) return;
  const std::size_t available = message_.size() - context_.start;
  if (std::cmp_less(length, fixed_size)) {
    return reject_number(length, available,
                         fmt::format("is {} but the fixed fields alone take {}", length, fixed_size));
  }
  if (std::cmp_greater(length, available)) {
    const bool is_cut = byte_order_hint(length, available).empty();
    return reject_number(length, available, fmt::format("is {} but {} bytes remain", length, available), {}, is_cut);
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
