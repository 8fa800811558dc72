// The bytes that enclose each run of double-byte characters in EBCDIC. Private to this library.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace psgate::ccsid {

inline constexpr char shift_out = 0x0E;
inline constexpr char shift_in = 0x0F;

// Ends text that stops inside a double-byte run with whole characters and a shift-in, making it no longer.
[[nodiscard]] std::string close_shift(std::string_view text);

// ICU lets stray and missing shift bytes pass; MQ does not.
[[nodiscard]] std::optional<std::size_t> find_unpaired_shift(std::string_view text);

}  // namespace psgate::ccsid
