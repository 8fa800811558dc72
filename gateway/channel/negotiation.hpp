#pragma once

#include "broker/objects/definitions.hpp"
#include "codec/channel/handshake.hpp"

namespace psgate::gateway {

inline constexpr std::int32_t max_transmission_size = 32766;
inline constexpr std::int32_t least_transmission_size = 1024;
inline constexpr std::string_view own_product = "PSGT07000100";

// The server's answer to a client's initial data. Both ends use its values once it has no objections.
[[nodiscard]] codec::channel::InitialData negotiate(const codec::channel::InitialData& offer,
                                                    const broker::ChannelDefinition& channel,
                                                    const broker::QueueManagerDefinition& q_mgr);

[[nodiscard]] inline bool has_objections(const codec::channel::InitialData& answer) {
  return (answer.objections | answer.objections2 | answer.refused1 | answer.refused2 | answer.refused3) != 0;
}

}  // namespace psgate::gateway
