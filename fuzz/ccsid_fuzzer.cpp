// The input is two big-endian CCSIDs of two bytes each, a byte of flags, a byte for a size to cut to, and text.
#include "ccsid/convert.hpp"
#include "ccsid/tables.hpp"
#include "ccsid/transcode.hpp"
#include "fuzz/checks.hpp"

namespace psgate::fuzz {
namespace {

using ccsid::CodePage;
using ccsid::utf8;

// Most numbers are no code page, and stand for a common one.
CodePage page_from(const std::uint8_t* bytes, bool little_endian) {
  const std::int32_t number = bytes[0] << 8 | bytes[1];
  return {ccsid::is_supported(number) ? number : coding_from(static_cast<char>(bytes[1])).ccsid, little_endian};
}

void check_converting(std::string_view text, CodePage from, CodePage to) {
  const auto converted = ccsid::convert(text, from, to);
  const auto exact = ccsid::convert_exactly(text, from, to);
  require(!exact || converted == *exact, "an exact conversion agrees with the ordinary one");
  if (!ccsid::is_supported(from.ccsid) || !ccsid::is_supported(to.ccsid)) {
    return require(!converted, "an unknown CCSID is refused");
  }
  if (!converted)
    return require(converted.error().fault == ccsid::Fault::unpaired_shift, "only bad shifts are refused");
  if (from.ccsid == to.ccsid) return;  // The bytes are passed on unread.
  require(to.ccsid != utf8.ccsid || ccsid::is_valid_utf8(*converted), "what is decoded is UTF-8");
  require(ccsid::convert(*converted, to, utf8).has_value(), "what is written can be read");
}

void check_tables(std::string_view text, CodePage from, CodePage to) {
  if (from.ccsid == to.ccsid) return;
  const auto quick = ccsid::convert_by_table(text, from, to);
  require(!quick || quick == ccsid::transcode_exactly(text, from, to), "the tables agree with ICU");
}

void check_unicode(std::string_view text, bool little_endian) {
  // At the start of UTF-16, these two are taken for a byte order mark.
  if (text.starts_with("\uFEFF") || text.starts_with("\uFFFE")) return;
  const CodePage utf16{1200, little_endian};
  const auto wide = ccsid::convert_exactly(text, utf8, utf16);
  require(wide.has_value() == ccsid::is_valid_utf8(text), "UTF-16 carries all of UTF-8, and nothing else");
  require(wide == ccsid::transcode_exactly(text, utf8, utf16), "UTF-16 is as ICU writes it");
  require(!wide || ccsid::convert_exactly(*wide, utf16, utf8) == text, "text survives UTF-16");
}

void check_cutting(std::string_view text, CodePage page, std::size_t limit) {
  const std::string cut = ccsid::cut(text, page, limit);
  require(cut.size() <= limit, "cut text fits");
  require(text.size() > limit || cut == text, "text that fits is not cut");
  const CodePage unicode{page.ccsid == 1232 ? 1208 : 1232};
  const auto whole = ccsid::convert_exactly(text, page, unicode);
  if (!whole) return;
  const auto start = ccsid::convert_exactly(cut, page, unicode);
  require(start && whole->starts_with(*start), "sound text is cut between characters");
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::fuzz;
  constexpr std::size_t text_offset = 6;
  if (size < text_offset) return 0;
  const CodePage from = page_from(data, (data[4] & 1) != 0), to = page_from(data + 2, (data[4] & 2) != 0);
  const std::string_view text = view_of(data, size).substr(text_offset);
  check_converting(text, from, to);
  check_tables(text, from, to);
  // Few inputs are sound in the first page, but what it makes of them is.
  check_tables(psgate::ccsid::convert(text, psgate::ccsid::utf8, from).value_or(""), from, to);
  check_unicode(text, to.little_endian);
  check_cutting(text, from, data[5]);
  return 0;
}
