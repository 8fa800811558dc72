#pragma once

#include <string>
#include <string_view>

namespace psgate::tests {

[[nodiscard]] inline std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  while (times-- > 0) all += text;
  return all;
}

}  // namespace psgate::tests
