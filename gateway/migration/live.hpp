// A running queue manager, reached with documented PCF commands and MQI calls.
#pragma once

#include "gateway/client/admin_client.hpp"
#include "gateway/client/pcf_client.hpp"
#include "gateway/migration/broker_client.hpp"

namespace psgate::gateway::migration {

class Live final : public Source {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Live>> open(client::Connection& connection, std::string_view role);

  Result<Inventory> take_inventory(Report& report) override;
  Status read_queue(const std::string& name, const Visit& visit) override;
  Status read_retained(const Inventory& inventory, Report& report, const Visit& visit) override;

  [[nodiscard]] Result<Queues> queues();
  // Whether both connections lead to one queue manager, whatever their addresses.
  [[nodiscard]] Result<bool> is_also(const Live& other);
  // Whether both are members of one queue sharing group. It defines a queue here for a moment, if they may be.
  [[nodiscard]] Result<bool> shares_queues_with(Live& other);
  [[nodiscard]] bool has_mediations();
  // These change it. The first gives what the command printed.
  [[nodiscard]] Result<std::string> attempt(std::string_view mqsc, bool ignore_security = false);
  [[nodiscard]] Status run(std::string_view mqsc);

  [[nodiscard]] client::Connection& connection() { return connection_; }
  [[nodiscard]] BrokerClient& broker() { return broker_; }

 private:
  Live(client::Connection& connection, std::string_view role, client::PcfClient server, BrokerClient broker)
      : connection_(connection), role_(role), server_(std::move(server)), broker_(std::move(broker)) {}

  [[nodiscard]] Result<bool> has_queue(const std::string& name);
  [[nodiscard]] Result<std::string> group();
  // Nothing that matches is no failure, and nor is a command that the release lacks.
  [[nodiscard]] Status inquire(std::int32_t command, std::vector<codec::PcfParameter> parameters,
                               const std::function<void(const client::PcfResponse&)>& visit);

  client::Connection& connection_;
  std::string_view role_;
  client::PcfClient server_;
  BrokerClient broker_;
  std::optional<client::AdminClient> console_;
};

// The queue manager's own definition; null in a script that has none.
[[nodiscard]] const Definition* settings_of(const Inventory& inventory);
// Whether its control queue is being read.
[[nodiscard]] bool runs_broker(const Inventory& inventory);
// What the topics of a stream start with in the topic tree.
[[nodiscard]] std::string prefix_of(const Inventory& inventory, const std::string& stream);

}  // namespace psgate::gateway::migration
