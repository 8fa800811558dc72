// Hash tables that grow without long pauses.
#pragma once

#include <cstddef>

namespace psgate::broker {

// To be called before an insertion. Rehashing a million keys would hold the thread, so a table that has become large
// takes its room while that is still quick.
void make_room(auto& table) {
  constexpr std::size_t large = 40'000, growth = 32;
  if (table.size() == large && table.bucket_count() < large * growth) table.reserve(large * growth);
}

}  // namespace psgate::broker
