// Reason codes as tests compare and print them.
#pragma once

#include <ostream>

#include "codec/error.hpp"

namespace psgate::codec {

// For a helper that gives either what it found or why it found nothing.
[[nodiscard]] inline std::string as_text(Reason reason) { return describe(reason); }

inline void PrintTo(Reason reason, std::ostream* out) { *out << describe(reason); }

}  // namespace psgate::codec

namespace psgate::tests {

using codec::Reason;

// Reason::none for success.
template <class T>
[[nodiscard]] Reason reason_of(const codec::Result<T>& result) {
  return result ? Reason::none : result.error().reason;
}

// For a structure that is laid out by hand.
[[nodiscard]] constexpr std::int32_t number_of(Reason reason) { return static_cast<std::int32_t>(reason); }
[[nodiscard]] constexpr std::int32_t number_of(codec::Completion code) { return static_cast<std::int32_t>(code); }

}  // namespace psgate::tests
