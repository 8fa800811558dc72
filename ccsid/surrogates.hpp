// IBM's Java client writes each half of a surrogate pair as if it were a character. Not installed.
#pragma once

#include <string>

namespace psgate::ccsid {

// Makes UTF-8 of text that has such halves, three bytes each. One with no partner becomes U+FFFD.
[[nodiscard]] std::string join_surrogates(std::string text);
// The reverse, since in the strings of a call that client can read nothing else.
[[nodiscard]] std::string split_surrogates(std::string_view text);

}  // namespace psgate::ccsid
