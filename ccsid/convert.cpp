#include "ccsid/convert.hpp"

#include <fmt/core.h>
#include <unicode/ustring.h>

#include "ccsid/ascii.hpp"
#include "ccsid/converter.hpp"
#include "ccsid/shifts.hpp"
#include "ccsid/tables.hpp"
#include "ccsid/transcode.hpp"

namespace psgate::ccsid {

tl::expected<std::string, Error> convert(std::string_view text, CodePage from, CodePage to) {
  if (auto translated = convert_by_table(text, from, to)) return std::move(*translated);
  std::size_t substituted = 0;
  auto converted = transcode(text, from, to, substituted);
  if (substituted == 0) return converted;

  const Settings& settings = current_settings();
  if (settings.refuse_substitution) {
    return tl::make_unexpected(
        Error{Fault::substitution_refused,
              fmt::format("{} of the characters cannot be carried from CCSID {} to {}, and substitution is refused",
                          substituted, from.ccsid, to.ccsid)});
  }
  if (settings.on_substitution) settings.on_substitution({from.ccsid, to.ccsid, substituted});
  return converted;
}

std::optional<std::string> convert_exactly(std::string_view text, CodePage from, CodePage to) {
  auto converted = convert_by_table(text, from, to);
  if (!converted) converted = transcode_exactly(text, from, to);
  return converted;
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
  if (is_all_ascii(text)) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
  return status != U_INVALID_CHAR_FOUND;
}

}  // namespace psgate::ccsid
