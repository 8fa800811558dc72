// The choices that apply to every conversion in the process.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <tl/expected.hpp>

namespace psgate::ccsid {

// What EBCDIC's NL (0x15) becomes outside EBCDIC: MQ's ConvEBCDICNewline.
enum class Newline {
  nl_to_lf,
  table,  // As the code page's table says: U+0085.
  iso,    // As `table` towards ISO 8859 pages, else as `nl_to_lf`.
};

struct Substitution {
  std::int32_t from_ccsid;
  std::int32_t to_ccsid;
  std::size_t characters;
};

struct Settings {
  Newline newline = Newline::nl_to_lf;
  bool refuse_substitution = false;
  std::map<std::int32_t, std::string> tables;  // ICU converter names to use in place of a CCSID's own.
  std::function<void(const Substitution&)> on_substitution;
};

// Call while no other thread converts. Fails, changing nothing, if ICU lacks one of the tables.
[[nodiscard]] tl::expected<void, std::string> configure(Settings settings);

}  // namespace psgate::ccsid
