// The full conversion, by ICU and by way of UTF-16. It defines every result. Private to this library.
#pragma once

#include "ccsid/convert.hpp"

namespace psgate::ccsid {

// `substituted` starts at 0, and counts the characters that were not carried.
[[nodiscard]] tl::expected<std::string, Error> transcode(std::string_view text, CodePage from, CodePage to,
                                                         std::size_t& substituted);

// Gives nothing unless every character is carried.
[[nodiscard]] std::optional<std::string> transcode_exactly(std::string_view text, CodePage from, CodePage to);

// A byte order mark overrides Encoding, and is not part of the text.
void honour_byte_order_mark(std::string_view& text, CodePage& page);

}  // namespace psgate::ccsid
