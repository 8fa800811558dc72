// Patterns of IP addresses: `*`, an address, a network such as 10.1.0.0/16 or fd00::/8, or MQ's 10.1.*,
// 10.1.2-5.* and 2001:db8:0-f:*.
#pragma once

#include <string>
#include <vector>

namespace psgate::gateway {

[[nodiscard]] bool is_address_pattern(const std::string& pattern);
// An IPv4 address matches alike in its IPv6 form.
[[nodiscard]] bool address_matches(const std::string& pattern, const std::string& address);
// Less for the more specific: the one that is narrower where the two first differ.
[[nodiscard]] std::vector<int> breadth_of_address_pattern(const std::string& pattern);
// Whether they share an address, and have ranges of which neither holds the other.
[[nodiscard]] bool address_ranges_conflict(const std::string& pattern, const std::string& other);
[[nodiscard]] bool is_address(const std::string& text);
[[nodiscard]] bool is_loopback(const std::string& address);

}  // namespace psgate::gateway
