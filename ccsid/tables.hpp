// The quick way to convert. Each table is filled by the full conversion, and so cannot disagree with it. Private to
// this library.
#pragma once

#include "ccsid/convert.hpp"

namespace psgate::ccsid {

// What transcode_exactly gives; or nothing, which says only that the tables do not cover this text. Text that is in the
// wanted page already is passed on unread.
[[nodiscard]] std::optional<std::string> convert_by_table(std::string_view text, CodePage from, CodePage to);

}  // namespace psgate::ccsid
