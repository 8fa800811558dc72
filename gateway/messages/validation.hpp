// What the gate asks of a message from outside, in the parts that the broker cannot read.
#pragma once

#include "codec/md.hpp"
#include "codec/result.hpp"

namespace psgate::gateway {

// Selectors and subscribers make the gateway take a message's headers apart, so these bound what that can cost.
inline constexpr std::size_t most_header_bytes = std::size_t{1} << 20;  // In all its MQRFH and MQRFH2 headers.
inline constexpr std::size_t most_folders = 256;
inline constexpr std::size_t most_elements = 4096;  // With attributes, and an MQRFH's pairs.
inline constexpr std::size_t most_pcf_values = 65'536;

[[nodiscard]] Status check_descriptor(const codec::Md& md);
// That its headers hold together, and are within the limits.
[[nodiscard]] Status check_data(const codec::Md& md, codec::ByteView data);

}  // namespace psgate::gateway
