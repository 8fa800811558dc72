// What RegSub and RegPub commands have registered. Each is held as a statement such as
//
//   REGISTER SUBSCRIBER('Prices/*') STREAM('SYSTEM.BROKER.DEFAULT.STREAM') DIALECT(RFH1) QNAME('TICKER') OPTIONS(1) …
//
// which no queue manager is sent. docs/migrate.md lists the keywords.
#pragma once

#include "gateway/migration/broker_client.hpp"

namespace psgate::gateway::migration {

// A subscription that an application made with a queue of its own, by MQSUB or by a command, as PCF shows it.
struct SubscriptionRow {
  Definition definition;
  std::string id;  // In hex.
};

// Adds the registrations and the streams to the inventory, and the rows that are no registrations to its subscriptions.
// The metatopics say what was registered, and the rows add the dialect and the filter. Either can do without the other.
[[nodiscard]] Status read_registrations(BrokerClient& broker, std::vector<SubscriptionRow> rows, Inventory& inventory,
                                        Report& report);

// Neither sends the subscriber any retained publication.
[[nodiscard]] Status register_at(BrokerClient& broker, const Definition& registration, const Options& options);
[[nodiscard]] Status deregister_at(BrokerClient& broker, const Definition& registration);

[[nodiscard]] inline bool is_publisher(const Definition& registration) { return registration.type() == "PUBLISHER"; }
// For a subscription too.
[[nodiscard]] std::string subject_of(const Definition& registration);

}  // namespace psgate::gateway::migration
