// What the tools that serve a queue have in common. Each is a client, with the rights of whoever starts it.
#pragma once

#include "gateway/client/connection.hpp"

namespace psgate::gateway::tools {

namespace wire = codec::channel;
using codec::Error;
using codec::fail;
using codec::Reason;
using codec::Result;
using codec::Status;
using Clock = std::chrono::steady_clock;

struct Operator {
  // How many times the tool has been asked to stop.
  std::function<int()> stop_requests;
  // Gets a line for each thing that is done. It may hold text from a message.
  std::function<void(const std::string&)> tell;

  [[nodiscard]] bool wants_stop() const { return stop_requests() > 0; }
};

// No call waits for longer, so that a tool stops soon when it is asked to.
inline constexpr std::chrono::milliseconds longest_wait{500};

// The queue manager's DEADQ. It fails if that is blank.
[[nodiscard]] Result<std::string> dead_letter_queue_of(client::Connection& connection);

// Whether the connection is of no more use, whatever the call was.
[[nodiscard]] bool ends_connection(Reason reason);

}  // namespace psgate::gateway::tools
