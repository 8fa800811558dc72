// Text between code pages, by CCSID number. Safe to call from any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>

namespace psgate::ccsid {

struct CodePage {
  std::int32_t ccsid = 0;
  bool little_endian = false;  // Matters for 1200, 13488 and 17584 alone, whose byte order MQ takes from Encoding.
};

inline constexpr CodePage utf8{1208};

enum class Fault { unsupported_source, unsupported_target, unpaired_shift, substitution_refused };

struct Error {
  Fault fault;
  std::string detail;
};

// Characters that cannot be carried are substituted and reported, or refused, as the Settings say.
[[nodiscard]] tl::expected<std::string, Error> convert(std::string_view text, CodePage from, CodePage to);

// Gives nothing unless every character is carried.
[[nodiscard]] std::optional<std::string> convert_exactly(std::string_view text, CodePage from, CodePage to);

// The longest start of the text that fits the limit, in whole characters and with its shift bytes paired.
[[nodiscard]] std::string cut(std::string_view text, CodePage page, std::size_t limit_bytes);

// All false for a CCSID that is not supported.
struct Traits {
  bool supported = false, ebcdic = false;
  bool wide = false;           // UTF-16 and UTF-32, in which MQ's fixed-width text fields cannot be written.
  bool extends_ascii = false;  // Printable ASCII characters are their own bytes.

  [[nodiscard]] char blank() const { return ebcdic ? '\x40' : ' '; }  // Internal. Unless it is wide.
};
[[nodiscard]] Traits traits_of(std::int32_t ccsid);
[[nodiscard]] inline bool is_supported(std::int32_t ccsid) { return traits_of(ccsid).supported; }
[[nodiscard]] inline bool is_ebcdic(std::int32_t ccsid) { return traits_of(ccsid).ebcdic; }
[[nodiscard]] inline bool is_wide(std::int32_t ccsid) { return traits_of(ccsid).wide; }

[[nodiscard]] bool is_valid_utf8(std::string_view text);

}  // namespace psgate::ccsid
