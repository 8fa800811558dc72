// A gateway's part in clusters and hierarchies, over NATS. docs/nats.md has the design.
#pragma once

#include "broker/broker.hpp"
#include "gateway/nats/options.hpp"
#include "gateway/nats/topology.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::nats {

class Bus;

class Backbone {
 public:
  struct Status {
    bool joined = false;  // It is connected, and knows of the others.
    std::size_t outbox = 0;
    std::uint64_t unread = 0;
    std::vector<std::string> filters, problems;
  };

  // Does not wait for NATS. `post` runs a task on the broker's thread. Throws std::runtime_error.
  Backbone(broker::Broker& broker, Options options, Post post);
  ~Backbone();

  [[nodiscard]] Bus& bus();
  [[nodiscard]] const Topology& topology() const;
  [[nodiscard]] Status status() const;
  // How many of the stream's messages that member is behind the foremost, as it last said.
  [[nodiscard]] std::uint64_t lag_of(const std::string& member) const;
  // For a gateway that will not come back, and would otherwise keep the stream from being trimmed.
  void remove(const std::string& member);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace psgate::gateway::nats
