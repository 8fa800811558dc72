// The parameters of statistics messages, in MQ's order.
#pragma once

#include "gateway/monitoring/records.hpp"
#include "gateway/network/status.hpp"

namespace psgate::gateway::monitoring {

inline constexpr std::int32_t mqi_statistics_command = 164;      // MQCMD_STATISTICS_MQI
inline constexpr std::int32_t queue_statistics_command = 165;    // MQCMD_STATISTICS_Q
inline constexpr std::int32_t channel_statistics_command = 166;  // MQCMD_STATISTICS_CHANNEL

struct Period {
  broker::WallTime start, end;
};

[[nodiscard]] Parameters mqi_statistics(const broker::Broker& broker, Period period, const Totals& before,
                                        const Totals& now);
[[nodiscard]] codec::PcfParameter queue_group(const broker::Queue& queue,
                                              const broker::QueueActivity::Interval& interval);
[[nodiscard]] codec::PcfParameter channel_group(const network::Interval& interval);
// Of queues, or of channels.
[[nodiscard]] Parameters object_statistics(const broker::Broker& broker, Period period, Parameters groups);

}  // namespace psgate::gateway::monitoring
