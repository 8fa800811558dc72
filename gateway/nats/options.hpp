#pragma once

#include <cstdint>
#include <string>

#include "gateway/runtime/tls.hpp"

namespace psgate::gateway::nats {

struct Options {
  std::string urls;  // Separated by commas. Empty if there is no NATS.
  std::string credentials_file;
  tls::Files tls;
  std::string user = "nats";  // Whose authority the publications of plain NATS clients have.
  // These two are for the gateway that creates the streams. With 0 replicas it makes three, or one on a lone server.
  std::int64_t stream_size = std::int64_t{1} << 30;
  int replicas = 0;
};

}  // namespace psgate::gateway::nats
