// Where the NATS servers are, and who the gateway says that it is.
#pragma once

#include "gateway/nats/protocol.hpp"
#include "gateway/runtime/endpoint.hpp"

namespace psgate::gateway::nats {

struct Url {
  Endpoint endpoint;
  bool needs_tls = false;
  std::string user, password;  // A user with no password is a token.

  // Each is [SCHEME://][USER[:PASSWORD]@]HOST[:PORT], with commas between. An error never shows a password.
  [[nodiscard]] static codec::Result<std::vector<Url>> parse_list(std::string_view text);
  friend bool operator==(const Url&, const Url&) = default;
};

struct Login {
  std::string client_name;
  std::string credentials_file;  // Read for each connection, so that it can be renewed.

  // The CONNECT line that answers the server's greeting.
  [[nodiscard]] codec::Result<std::string> line_for(const Url& url, const Info& greeting, bool uses_tls) const;
};

}  // namespace psgate::gateway::nats
