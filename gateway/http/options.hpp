#pragma once

#include <chrono>
#include <functional>

#include "gateway/runtime/endpoint.hpp"
#include "gateway/runtime/tls.hpp"

namespace psgate::gateway::http {

struct Options {
  Endpoint address;
  std::vector<std::string> names;  // By which browsers may know this host, besides addresses and localhost.
  tls::Files tls;                  // With a certificate, it speaks only HTTPS.
  std::function<std::size_t()> substituted_characters = [] { return 0; };
  // From an MQSC script to the JSON of `psgate assess`. It runs on a thread of its own, and may throw.
  std::function<std::string(const std::string&)> assess;
  std::chrono::milliseconds timeout = std::chrono::seconds(30);  // For sending a request, or taking a response.
};

}  // namespace psgate::gateway::http
