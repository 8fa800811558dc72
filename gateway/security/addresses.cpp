#include "gateway/security/addresses.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <vector>

#include "codec/text.hpp"

namespace psgate::gateway {
namespace {

using Address = codec::ByteArray<16>;
constexpr std::size_t ipv4_start = 12;

// The least and the greatest value of each byte.
struct Range {
  Address low{}, high{};
};

std::optional<Address> parse_address(const std::string& text) {
  const std::string ipv6 = text.find(':') == std::string::npos ? "::ffff:" + text : text.substr(0, text.find('%'));
  Address address{};
  return ::inet_pton(AF_INET6, ipv6.c_str(), address.data()) == 1 ? std::optional(address) : std::nullopt;
}

std::optional<Range> parse_network(const std::string& pattern) {
  const std::size_t slash = pattern.find('/');
  const std::size_t width = pattern.find(':') == std::string::npos ? 32 : 128;
  const auto address = parse_address(pattern.substr(0, slash));
  const auto prefix = slash == std::string::npos ? width : codec::parse_number<std::size_t>(pattern.substr(slash + 1));
  if (!address || !prefix || *prefix > width) return std::nullopt;
  Range range{*address, *address};
  for (std::size_t bit = 128 - width + *prefix; bit < 128; ++bit) {
    const auto mask = static_cast<std::uint8_t>(0x80U >> (bit % 8));
    range.low.at(bit / 8) &= static_cast<std::uint8_t>(~mask);
    range.high.at(bit / 8) |= mask;
  }
  return range;
}

std::optional<Range> parse_generic_ipv4(const std::string& pattern) {
  std::vector<std::string> parts;
  boost::split(parts, pattern, [](char character) { return character == '.'; });
  if (parts.size() < 4 && parts.back() == "*") parts.resize(4, "*");
  if (parts.size() != 4) return std::nullopt;
  auto range = parse_network("0.0.0.0/0");
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const std::string_view part = parts[index];
    if (part == "*") continue;
    const auto low = codec::parse_number<std::uint8_t>(part.substr(0, part.find('-')));
    const auto high = codec::parse_number<std::uint8_t>(part.substr(part.find('-') + 1));
    if (!low || !high || *low > *high) return std::nullopt;
    range->low.at(ipv4_start + index) = *low;
    range->high.at(ipv4_start + index) = *high;
  }
  return range;
}

std::optional<Range> parse_pattern(const std::string& pattern) {
  if (pattern == "*") return parse_network("::/0");
  return pattern.find_first_of("*-") == std::string::npos ? parse_network(pattern) : parse_generic_ipv4(pattern);
}

}  // namespace

bool is_address_pattern(const std::string& pattern) { return parse_pattern(pattern).has_value(); }

bool address_matches(const std::string& pattern, const std::string& address) {
  const auto range = parse_pattern(pattern);
  const auto bytes = parse_address(address);
  return range && bytes && std::ranges::equal(range->low, *bytes, std::less_equal()) &&
         std::ranges::equal(*bytes, range->high, std::less_equal());
}

bool is_address(const std::string& text) { return parse_address(text).has_value(); }

bool is_loopback(const std::string& address) {
  return address_matches("127.0.0.0/8", address) || address_matches("::1", address);
}

}  // namespace psgate::gateway
