#pragma once

#include <vector>

#include "codec/error.hpp"

namespace psgate::gateway {

struct Endpoint {
  static constexpr std::uint16_t default_port = 1414;

  std::string host = "127.0.0.1";
  std::uint16_t port = default_port;

  // HOST, HOST:PORT, [IPV6]:PORT, or MQ's HOST(PORT).
  [[nodiscard]] static codec::Result<Endpoint> parse(std::string_view text);
  // With commas between.
  [[nodiscard]] static codec::Result<std::vector<Endpoint>> parse_list(std::string_view text);
  // The same for a channel's or a link's CONNAME, which a failure names.
  [[nodiscard]] static codec::Result<std::vector<Endpoint>> parse_conname(std::string_view text);
  [[nodiscard]] std::string to_string() const;
  friend bool operator==(const Endpoint&, const Endpoint&) = default;
};

}  // namespace psgate::gateway
