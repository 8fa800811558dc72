// Bodies and ids made from a number, so that whoever gets a message can check it without having kept it.
#pragma once

#include <algorithm>
#include <cstring>

#include "codec/md.hpp"

namespace psgate::tests {

// It differs along its length too, so that pieces out of place show.
[[nodiscard]] inline codec::Bytes numbered_body(std::uint64_t number, std::size_t size) {
  constexpr std::uint64_t multiplier = 6364136223846793005;  // Knuth's, from MMIX.
  codec::Bytes body(size, '\0');
  for (std::size_t offset = 0; offset < size; offset += sizeof number, number = number * multiplier + 1) {
    std::memcpy(&body[offset], &number, std::min(sizeof number, size - offset));
  }
  return body;
}

[[nodiscard]] inline codec::Id numbered_id(std::uint64_t number) {
  codec::Id id;
  std::ranges::copy(numbered_body(number, id.size()), id.begin());
  return id;
}

}  // namespace psgate::tests
