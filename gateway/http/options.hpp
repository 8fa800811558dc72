#pragma once

#include <functional>

#include "gateway/endpoint.hpp"
#include "gateway/tls.hpp"

namespace psgate::gateway::http {

struct Options {
  Endpoint address;
  std::vector<std::string> names;  // By which browsers may know this host, besides addresses and localhost.
  tls::Files tls;                  // With a certificate, it speaks only HTTPS.
  std::function<std::size_t()> substituted_characters = [] { return 0; };
};

}  // namespace psgate::gateway::http
