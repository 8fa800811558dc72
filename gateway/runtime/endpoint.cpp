#include "gateway/runtime/endpoint.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "codec/text.hpp"

namespace psgate::gateway {

codec::Result<Endpoint> Endpoint::parse(std::string_view text) {
  std::string_view host = text;
  std::optional<std::uint16_t> port = default_port;
  if (const std::size_t open = text.find('('); open != std::string_view::npos && text.ends_with(')')) {
    host = text.substr(0, open);
    port = codec::parse_number<std::uint16_t>(text.substr(open + 1, text.size() - open - 2));
  } else if (std::ranges::count(text, ':') == 1 || text.find("]:") != std::string_view::npos) {
    host = text.substr(0, text.rfind(':'));
    port = codec::parse_number<std::uint16_t>(text.substr(host.size() + 1));
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const bool is_port_alone = host == text && codec::parse_number<std::uint16_t>(text).value_or(0) != 0;
  if (host.empty() || host.find_first_of("() ") != std::string_view::npos || !port || is_port_alone) {
    return codec::fail(codec::Reason::channel_config_error, "{} is not HOST:PORT with a port up to 65535",
                       codec::quoted(text));
  }
  return Endpoint{std::string(host), *port};
}

codec::Result<std::vector<Endpoint>> Endpoint::parse_list(std::string_view text) {
  std::vector<std::string> parts;
  boost::split(parts, text, boost::is_any_of(","));
  std::vector<Endpoint> endpoints;
  for (const std::string& part : parts) {
    PSGATE_TRY(Endpoint endpoint, parse(boost::trim_copy(part)));
    endpoints.push_back(std::move(endpoint));
  }
  return endpoints;
}

codec::Result<std::vector<Endpoint>> Endpoint::parse_conname(std::string_view text) {
  if (auto endpoints = parse_list(text)) return endpoints;
  return codec::fail(codec::Reason::configuration_error, "CONNAME({}) is not like host(port) or host(port),host(port)",
                     codec::quoted(text));
}

std::string Endpoint::to_string() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

}  // namespace psgate::gateway
