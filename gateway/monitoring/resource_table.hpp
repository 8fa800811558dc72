// The classes, types and elements of the resource topics. Readers make their metrics' names of the descriptions, so
// those are MQ's to the letter. What psgate does not measure is left out, and its number unused.
#pragma once

#include <optional>

#include "gateway/monitoring/host.hpp"
#include "gateway/monitoring/records.hpp"

namespace psgate::gateway::monitoring {

// MQIAMO_MONITOR_*
enum class Unit {
  gauge = 1,
  delta = 2,
  hundredths = 100,
  percent = 10'000,
  microseconds = 1'000'000,
  megabytes = 1'048'576
};

struct GatewayReading : Totals {
  Host host;
};

struct QueueReading : broker::QueueCounts {
  std::size_t depth = 0;
  std::int32_t input_handles = 0, output_handles = 0;
};

using Figure = std::optional<std::uint64_t>;  // Nothing if it is not known.

template <class Reading>
struct Element {
  std::int32_t id;
  Unit unit;
  std::string_view description;
  Figure (*value)(const Reading& before, const Reading& now);
};

template <class Reading>
struct ResourceType {
  std::int32_t id;
  std::string_view name, description;
  std::vector<Element<Reading>> elements;
};

template <class Reading>
struct ResourceClass {
  std::int32_t id;
  std::string_view name, description;
  std::vector<ResourceType<Reading>> types;
};

[[nodiscard]] const std::vector<ResourceClass<GatewayReading>>& gateway_classes();
[[nodiscard]] const ResourceClass<QueueReading>& queue_class();

}  // namespace psgate::gateway::monitoring
