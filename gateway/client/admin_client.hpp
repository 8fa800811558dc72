// MQSC sent to a command server as PCF Escape commands, as `runmqsc -c` does.
#pragma once

#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {

class AdminClient {
 public:
  [[nodiscard]] static Result<AdminClient> open(Connection& connection);

  // A command that the server refused. Its detail is the server's text, and its offset lies in the command.
  using Refusal = std::optional<codec::Error>;
  // `print` gets the server's other text, a block of lines at a time. Fails only if the exchange does.
  [[nodiscard]] Result<Refusal> run(std::string_view command, bool ignore_security,
                                    const std::function<void(std::string_view)>& print);

 private:
  AdminClient(Connection& connection, Queue commands, Queue replies)
      : connection_(&connection), commands_(std::move(commands)), replies_(std::move(replies)) {}

  Connection* connection_;
  Queue commands_, replies_;
};

}  // namespace psgate::gateway::client
