#pragma once

#include <string>
#include <string_view>

namespace psgate::tests {

// "0E 4562 0F" as four bytes.
inline std::string hex(std::string_view digits) {
  std::string bytes;
  for (auto at = digits.find_first_not_of(' '); at < digits.size(); at = digits.find_first_not_of(' ', at + 2)) {
    bytes += static_cast<char>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16));
  }
  return bytes;
}

}  // namespace psgate::tests
