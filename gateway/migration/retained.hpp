// Retained publications. Each is held as a message: a Publish command that names its stream, if a command published
// it, so that V6 subscribers still get their own header; and otherwise the publication with its topic in <mqps>.
#pragma once

#include "gateway/migration/broker_client.hpp"
#include "gateway/migration/feed.hpp"

namespace psgate::gateway::migration {

struct RetainedPlace {
  std::string stream, topic;  // With no stream, the topic is a whole one.

  [[nodiscard]] std::string subject() const { return "the retained publication on " + codec::quoted(topic); }
  friend auto operator<=>(const RetainedPlace&, const RetainedPlace&) = default;
};

struct RetainedSummary {
  Fingerprint fingerprint;
  std::int32_t expiry;
};
using RetainedIndex = std::map<RetainedPlace, RetainedSummary>;

[[nodiscard]] Result<RetainedPlace> place_of(const Message& retained);
[[nodiscard]] Result<RetainedIndex> index_retained(Source& source, const Inventory& inventory, Report& report);

// Each is read through a non-durable subscription.
[[nodiscard]] Status read_retained_on(const std::vector<std::string>& topics, client::Connection& connection,
                                      BrokerClient& broker, const Inventory& inventory, Report& report,
                                      const Visit& visit);
// For a broker that cannot list its topics.
[[nodiscard]] Status read_retained_of_v6(BrokerClient& broker, const Inventory& inventory, Report& report,
                                         const Visit& visit);

[[nodiscard]] Status publish_retained(client::Connection& connection, BrokerClient& broker, const Message& retained);

}  // namespace psgate::gateway::migration
