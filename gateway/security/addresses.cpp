#include "gateway/security/addresses.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <vector>

#include "codec/text.hpp"

namespace psgate::gateway {
namespace {

using Address = codec::ByteArray<16>;
constexpr std::size_t ipv4_start = 12;

// The least and the greatest value of each part.
struct Range {
  Address low{}, high{};
  std::size_t width = 1;  // Of a part, in bytes.
};

unsigned part_of(const Address& address, std::size_t at, std::size_t width) {
  return width == 1 ? address.at(at) : address.at(at) * 256U + address.at(at + 1);
}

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

std::optional<unsigned> parse_part(std::string_view text, bool is_ipv6) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, is_ipv6 ? 16 : 10);
  const bool fits = error == std::errc() && end == text.data() + text.size() && value <= (is_ipv6 ? 0xFFFFU : 0xFFU);
  return fits ? std::optional(value) : std::nullopt;
}

// With those that a final asterisk or a double colon stands for. Both together would be ambiguous.
std::vector<std::string> parts_of(std::string pattern, char separator, std::size_t count) {
  const std::size_t gap = pattern.find("::");
  if (gap != std::string::npos) {
    if (pattern.ends_with('*')) return {};
    if (pattern.ends_with("::")) pattern += '0';
    if (gap == 0) pattern.insert(0, "0");
  }
  std::vector<std::string> parts;
  boost::split(parts, pattern, [&](char character) { return character == separator; });
  if (parts.size() > count) return {};
  if (gap != std::string::npos) {
    const std::size_t zeros = count - parts.size() + 1;
    parts.insert(parts.erase(std::ranges::find(parts, "")), zeros, "0");
  }
  if (parts.back() == "*") parts.resize(count, "*");
  return parts;
}

std::optional<Range> parse_generic(const std::string& pattern) {
  const bool is_ipv6 = pattern.find(':') != std::string::npos;
  const std::size_t count = is_ipv6 ? 8 : 4;
  const std::vector<std::string> parts = parts_of(pattern, is_ipv6 ? ':' : '.', count);
  if (parts.size() != count) return std::nullopt;
  auto range = parse_network(is_ipv6 ? "::/0" : "0.0.0.0/0");
  range->width = is_ipv6 ? 2 : 1;
  for (std::size_t index = 0; index < count; ++index) {
    const std::string_view part = parts[index];
    if (part == "*") continue;
    const auto low = parse_part(part.substr(0, part.find('-')), is_ipv6);
    const auto high = parse_part(part.substr(part.find('-') + 1), is_ipv6);
    if (!low || !high || *low > *high) return std::nullopt;
    const std::size_t last = is_ipv6 ? 2 * index + 1 : ipv4_start + index;
    for (std::size_t byte = 0; byte < range->width; ++byte) {
      range->low.at(last - byte) = static_cast<std::uint8_t>(*low >> (8 * byte));
      range->high.at(last - byte) = static_cast<std::uint8_t>(*high >> (8 * byte));
    }
  }
  return range;
}

std::optional<Range> parse_pattern(const std::string& pattern) {
  if (pattern == "*") return parse_network("::/0");
  return pattern.find_first_of("*-") == std::string::npos ? parse_network(pattern) : parse_generic(pattern);
}

}  // namespace

bool is_address_pattern(const std::string& pattern) { return parse_pattern(pattern).has_value(); }

bool address_matches(const std::string& pattern, const std::string& address) {
  const auto range = parse_pattern(pattern);
  const auto bytes = parse_address(address);
  if (!range || !bytes) return false;
  for (std::size_t at = 0; at < bytes->size(); at += range->width) {
    const unsigned part = part_of(*bytes, at, range->width);
    if (part < part_of(range->low, at, range->width) || part > part_of(range->high, at, range->width)) return false;
  }
  return true;
}

std::vector<int> breadth_of_address_pattern(const std::string& pattern) {
  const Range range = parse_pattern(pattern).value_or(*parse_pattern("*"));
  std::vector<int> breadth;
  for (std::size_t at = 0; at < range.low.size(); at += 2) {
    breadth.push_back(static_cast<int>(part_of(range.high, at, 2) - part_of(range.low, at, 2)));
  }
  return breadth;
}

bool address_ranges_conflict(const std::string& pattern, const std::string& other) {
  const auto first = parse_pattern(pattern), second = parse_pattern(other);
  if (!first || !second) return false;
  const std::size_t width = std::max(first->width, second->width);
  bool straddle = false;
  for (std::size_t at = 0; at < first->low.size(); at += width) {
    const unsigned low = part_of(first->low, at, width), high = part_of(first->high, at, width);
    const unsigned other_low = part_of(second->low, at, width), other_high = part_of(second->high, at, width);
    if (high < other_low || other_high < low) return false;
    straddle |= (low < other_low && high < other_high) || (other_low < low && other_high < high);
  }
  return straddle;
}

bool is_address(const std::string& text) { return parse_address(text).has_value(); }

bool is_loopback(const std::string& address) {
  return address_matches("127.0.0.0/8", address) || address_matches("::1", address);
}

}  // namespace psgate::gateway
