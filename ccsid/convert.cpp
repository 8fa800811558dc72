#include "ccsid/convert.hpp"

#include <fmt/core.h>
#include <unicode/ustring.h>

#include <algorithm>

#include "ccsid/converter.hpp"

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

constexpr char shift_out = 0x0E;
constexpr char shift_in = 0x0F;

// Ends text that stops inside a double-byte run with whole characters and a shift-in, making it no longer.
std::string close_shift(std::string_view text) {
  const auto open = text.rfind(shift_out);
  if (open == std::string_view::npos || text.find(shift_in, open) != std::string_view::npos) return std::string(text);
  const std::size_t run_size = text.size() - open;
  if (run_size < 4) return std::string(text.substr(0, open));
  return std::string(text.substr(0, text.size() - 1 - run_size % 2)) + shift_in;
}

// ICU lets stray and missing shift bytes pass; MQ does not.
std::optional<std::size_t> find_unpaired_shift(std::string_view text) {
  std::optional<std::size_t> open;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == shift_out) {
      if (open) return at;
      open = at;
    } else if (text[at] == shift_in) {
      if (!open || (at - *open) % 2 == 0) return at;
      open.reset();
    }
  }
  return open;
}

// A byte order mark overrides Encoding, and is not part of the text.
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

std::optional<std::string> convert_in_full(std::string_view text, CodePage from, CodePage to) {
  std::size_t substituted = 0;
  auto converted = transcode(text, from, to, substituted);
  if (!converted || substituted > 0) return std::nullopt;
  return std::move(*converted);
}

// The table is made by the full conversion, and so cannot disagree with it.
std::optional<std::string> convert_by_table(std::string_view text, CodePage from, CodePage to) {
  Converter* source = Converter::find(from);
  const Converter* target = Converter::find(to);
  if (!source || !target) return std::nullopt;
  if (source == target) return std::string(text);
  auto table = source->byte_tables.find(target);
  if (table == source->byte_tables.end()) {
    if (!source->has_plain_bytes() || !target->has_plain_bytes()) return std::nullopt;
    const auto convert_byte = [&](std::string_view byte) { return convert_in_full(byte, from, to); };
    table = source->byte_tables.try_emplace(target, convert_byte).first;
  }
  return table->second.translate(text);
}

}  // namespace

tl::expected<std::string, Error> convert(std::string_view text, CodePage from, CodePage to) {
  if (auto translated = convert_by_table(text, from, to)) return std::move(*translated);
  std::size_t substituted = 0;
  auto converted = transcode(text, from, to, substituted);
  if (substituted == 0) return converted;

  const Settings& settings = current_settings();
  if (settings.refuse_substitution) {
    return fail(Fault::substitution_refused,
                fmt::format("{} of the characters cannot be carried from CCSID {} to {}, and substitution is refused",
                            substituted, from.ccsid, to.ccsid));
  }
  if (settings.on_substitution) settings.on_substitution({from.ccsid, to.ccsid, substituted});
  return converted;
}

std::optional<std::string> convert_exactly(std::string_view text, CodePage from, CodePage to) {
  if (auto translated = convert_by_table(text, from, to)) return translated;
  return convert_in_full(text, from, to);
}

std::string cut(std::string_view text, CodePage page, std::size_t limit_bytes) {
  const std::string_view start = text.substr(0, limit_bytes);
  if (text.size() <= limit_bytes || !is_supported(page.ccsid)) return std::string(start);

  std::string_view characters = start;
  honour_byte_order_mark(characters, page);
  Converter* converter = Converter::find(page);
  if (converter->shifts()) return close_shift(start);
  return std::string(start.substr(0, start.size() - converter->unfinished_size(characters)));
}

Traits traits_of(std::int32_t ccsid) {
  const Converter* converter = Converter::find({ccsid});
  return converter ? converter->traits() : Traits();
}

bool is_valid_utf8(std::string_view text) {
  if (text.empty()) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

}  // namespace psgate::ccsid
