// Patterns of IP addresses: `*`, an address, a network such as 10.1.0.0/16 or fd00::/8, or MQ's 10.1.* and 10.1.2-5.*.
#pragma once

#include <string>

namespace psgate::gateway {

[[nodiscard]] bool is_address_pattern(const std::string& pattern);
// An IPv4 address matches alike in its IPv6 form.
[[nodiscard]] bool address_matches(const std::string& pattern, const std::string& address);
[[nodiscard]] bool is_address(const std::string& text);
[[nodiscard]] bool is_loopback(const std::string& address);

}  // namespace psgate::gateway
