// UTF-8 to UTF-16, which needs no table. Private to this library.
#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace psgate::ccsid {

// Nothing unless the text is well formed. ICU's u_strFromUTF8 does the same, but takes ASCII a byte at a time.
[[nodiscard]] std::optional<std::string> utf8_to_utf16(std::string_view text, std::endian order);

}  // namespace psgate::ccsid
