// PCF commands sent to a command server, whether psgate's or MQ's.
#pragma once

#include "codec/pcf.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {

// Its strings are in UTF-8, and still padded.
struct PcfResponse {
  Reason failure = Reason::none;
  std::vector<codec::PcfParameter> parameters;

  // Null if it has none such.
  [[nodiscard]] const codec::PcfParameter* find(std::int32_t id) const;
  // A string without its padding, or a byte string; empty if it has none such.
  [[nodiscard]] std::string text(std::int32_t id) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::int32_t id) const;
};

class PcfClient {
 public:
  // Its replies come to a temporary queue, so it leaves nothing behind.
  [[nodiscard]] static Result<PcfClient> open(Connection& connection);

  // Strings are given in UTF-8. `visit` gets each response but MQ's closing "command failed", and may not call run().
  // Fails only if the exchange does.
  [[nodiscard]] Status run(std::int32_t command, std::vector<codec::PcfParameter> parameters,
                           const std::function<void(const PcfResponse&)>& visit);
  [[nodiscard]] Status close();

 private:
  PcfClient(Connection& connection, Queue commands, Queue replies)
      : connection_(&connection), commands_(std::move(commands)), replies_(std::move(replies)) {}

  Connection* connection_;
  Queue commands_, replies_;
};

}  // namespace psgate::gateway::client
