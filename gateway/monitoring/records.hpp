// What statistics messages and the resource topics have in common: their source, and their form.
#pragma once

#include "broker/transaction.hpp"
#include "codec/pcf.hpp"
#include "gateway/mqi/call_counts.hpp"

namespace psgate::gateway::monitoring {

// Of the whole queue manager, since the start.
struct Totals {
  CallCounts calls;
  broker::Statistics broker;
};

using Parameters = std::vector<codec::PcfParameter>;

[[nodiscard]] codec::PcfParameter text(std::int32_t id, std::string_view value, std::size_t width = 0);
// The queue manager's or a queue's, padded as in MQ.
[[nodiscard]] codec::PcfParameter object_name(std::int32_t id, std::string_view name);
[[nodiscard]] codec::PcfParameter group(std::int32_t id, Parameters members);

struct Record {
  std::int32_t command = 0, sequence = 1;
  bool is_last = true;
  Parameters parameters;
};

// To a queue or a topic, as the queue manager. Nobody waits for it, so a failure is only logged.
void put(broker::Broker& broker, Record record, std::string_view queue);
void publish(broker::Broker& broker, Record record, const std::string& topic, bool retain);

}  // namespace psgate::gateway::monitoring
