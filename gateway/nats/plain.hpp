// Publications as ordinary NATS clients send and get them.
#pragma once

#include "broker/broker.hpp"
#include "codec/result.hpp"
#include "gateway/nats/protocol.hpp"

namespace psgate::gateway::nats {

// With no subject. Its headers keep it out of the stream, and so from coming back. Nothing if it is too long.
[[nodiscard]] std::optional<Message> plain_copy(const broker::Broker& broker, const broker::Entry& publication,
                                                std::size_t max_payload);
[[nodiscard]] bool is_plain_copy(const Message& message);

[[nodiscard]] broker::Draft draft_of(const broker::Broker& broker, const Message& message,
                                     broker::Provenance provenance);

}  // namespace psgate::gateway::nats
