// What the two sides of a link's worker hand each other.
#pragma once

#include "broker/queues/entry_list.hpp"
#include "codec/md.hpp"

namespace psgate::gateway::link {

struct OutboundTopic {
  enum class Retention { none, retained, offered };  // One that was retained before the link is only offered.

  std::string topic;
  Retention retention = Retention::none;
};

// A message from a transmission queue, out of its MQXQH; or a publication, without the facts of its delivery.
struct OutboundMessage {
  broker::Position position;
  broker::Address to;
  codec::Md md;
  codec::Bytes data;
  broker::Provenance provenance;
  std::vector<OutboundTopic> topics;  // Of a publication. None, if it need not cross after all.
};

// The name of one of the link's queues at the gateway. It is part of the store format.
[[nodiscard]] std::string own_queue_name(const std::string& link, const std::string& purpose);

}  // namespace psgate::gateway::link
