// The parameters of statistics messages, in MQ's order.
#pragma once

#include "gateway/monitoring/records.hpp"

namespace psgate::gateway::monitoring {

inline constexpr std::int32_t mqi_statistics_command = 164;    // MQCMD_STATISTICS_MQI
inline constexpr std::int32_t queue_statistics_command = 165;  // MQCMD_STATISTICS_Q

struct Period {
  broker::WallTime start, end;
};

[[nodiscard]] Parameters mqi_statistics(const broker::Broker& broker, Period period, const Totals& before,
                                        const Totals& now);
[[nodiscard]] codec::PcfParameter queue_group(const broker::Queue& queue,
                                              const broker::QueueActivity::Interval& interval);
[[nodiscard]] Parameters queue_statistics(const broker::Broker& broker, Period period, Parameters groups);

}  // namespace psgate::gateway::monitoring
