#include "codec/text.hpp"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>
#include <boost/locale/utf.hpp>

namespace psgate::codec {

std::string to_hex(ByteView bytes) { return boost::algorithm::hex(std::string(bytes)); }

std::optional<Bytes> from_hex(std::string_view digits) {
  try {
    return boost::algorithm::unhex(std::string(digits));
  } catch (const boost::algorithm::hex_decode_error&) {
    return std::nullopt;
  }
}

std::string printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string shown;
  for (auto at = text.begin(); at != text.end();) {
    const auto start = at;
    const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
    if (code == utf::illegal || code == utf::incomplete || code < 0x20 || code == 0x7F) {
      shown += fmt::format("\\x{:02X}", static_cast<std::uint8_t>(*start));
      at = start + 1;
    } else if ((code >= 0x80 && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
               (code >= 0x2066 && code <= 0x2069)) {
      shown += fmt::format("\\u{:04X}", code);
    } else {
      shown.append(start, at);
    }
  }
  return shown;
}

std::string quoted(std::string_view text) {
  constexpr std::size_t longest = 120;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string_view trim_space(std::string_view text) {
  const auto is_space = [](char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view trim_padding(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace psgate::codec
