// A connection that the gateway makes to another queue manager.
#pragma once

#include "gateway/channel/agent.hpp"

namespace psgate::gateway {

// It ends in one of its two functions, never before the task that made it has returned, unless the gateway stops first.
struct OutgoingCall {
  std::vector<Endpoint> addresses;  // Tried in order.
  std::string local_address;        // As in LOCLADDR.
  std::string cipher_spec;          // Unless it is empty, the connection has TLS.
  bool checks_subject = false;      // The agent does, so the certificate need not name the host.
  // Null hangs up.
  std::function<std::unique_ptr<Agent>(Channel&)> make_agent;
  std::function<void(Error)> on_failure;
};

using Dial = std::function<void(const OutgoingCall&)>;

}  // namespace psgate::gateway
