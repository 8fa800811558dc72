#include "ccsid/transcode.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ccsid/converter.hpp"
#include "ccsid/shifts.hpp"

namespace psgate::ccsid {
namespace {

auto fail(Fault fault, std::string detail) { return tl::make_unexpected(Error{fault, std::move(detail)}); }

bool is_iso_8859(std::int32_t ccsid) {
  constexpr std::int32_t pages[] = {813, 819, 912, 913, 914, 915, 916, 920, 921, 923, 1089};
  return std::ranges::binary_search(pages, ccsid);
}

bool newline_becomes_lf(std::int32_t target_ccsid) {
  const Newline policy = current_settings().newline;
  return policy == Newline::nl_to_lf || (policy == Newline::iso && !is_iso_8859(target_ccsid));
}

}  // namespace

void honour_byte_order_mark(std::string_view& text, CodePage& page) {
  if (!takes_order_from_encoding(page.ccsid)) return;
  if (!text.starts_with("\xFE\xFF") && !text.starts_with("\xFF\xFE")) return;
  page.little_endian = text.front() == '\xFF';
  text.remove_prefix(2);
}

tl::expected<std::string, Error> transcode(std::string_view text, CodePage from, CodePage to,
                                           std::size_t& substituted) {
  Converter* source = Converter::find(from);
  if (!source) return fail(Fault::unsupported_source, fmt::format("CCSID {} is not supported", from.ccsid));
  Converter* target = Converter::find(to);
  if (!target) return fail(Fault::unsupported_target, fmt::format("CCSID {} is not supported", to.ccsid));
  if (text.empty()) return std::string();

  if (const auto at = source->shifts() ? find_unpaired_shift(text) : std::nullopt) {
    return fail(Fault::unpaired_shift, fmt::format("the shift byte at {} of the CCSID {} text has no partner, or "
                                                   "closes half a character",
                                                   *at, from.ccsid));
  }
  honour_byte_order_mark(text, from);
  std::u16string unicode = Converter::find(from)->decode(text, substituted);
  const auto undecodable = substituted;
  if (source->traits().ebcdic && !target->traits().ebcdic && newline_becomes_lf(to.ccsid)) {
    std::ranges::replace(unicode, u'\u0085', u'\n');
  }
  std::size_t unencodable = 0;
  std::string bytes = target->encode(std::move(unicode), unencodable);
  // An undecodable character that the target cannot hold either is one substitution, not two.
  std::size_t replacement_unencodable = 0;
  if (undecodable > 0) target->encode(u"\uFFFD", replacement_unencodable);
  substituted = unencodable + (replacement_unencodable > 0 ? 0 : undecodable);
  return bytes;
}

std::optional<std::string> transcode_exactly(std::string_view text, CodePage from, CodePage to) {
  std::size_t substituted = 0;
  auto converted = transcode(text, from, to, substituted);
  if (!converted || substituted > 0) return std::nullopt;
  return std::move(*converted);
}

}  // namespace psgate::ccsid
