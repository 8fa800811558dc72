// What callers may make the broker hold. docs/limits.md lists these. They refuse what is new, and never what is
// stored.
#pragma once

#include <cstddef>

namespace psgate::broker {

inline constexpr std::size_t most_topic_levels = 256;
inline constexpr std::size_t most_wildcards = 64;  // In one pattern.

struct Limits {
  std::size_t subscriptions = 1'000'000, retained = 1'000'000, publishers = 100'000;
  std::size_t branches = 10'000;  // Of XA transactions.
};

// Towards those limits a thing counts once, and once more for each KiB of memory that its texts take.
[[nodiscard]] constexpr std::size_t weight_of(std::size_t text_bytes) { return 1 + text_bytes / 1024; }

}  // namespace psgate::broker
