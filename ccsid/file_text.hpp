#pragma once

#include <string>
#include <string_view>

namespace psgate::ccsid {

// A text file as UTF-8. A byte order mark says how it is encoded, and is dropped; with none, the bytes are kept.
[[nodiscard]] std::string decode_file(std::string_view bytes);

[[nodiscard]] inline std::string first_line_of_file(std::string_view bytes) {
  const std::string text = decode_file(bytes);
  return text.substr(0, text.find_first_of("\r\n"));
}

}  // namespace psgate::ccsid
