// The exchange of initial data with which every type of channel begins.
#pragma once

#include "gateway/channel/channels.hpp"

namespace psgate::gateway {

class Handshake {
 public:
  // It stands if the peer makes no further offer. A message channel has no answer yet, since its agent negotiates.
  struct Agreement {
    wire::InitialData answer;
    const broker::ChannelDefinition& definition;
    ChannelType& type;
  };
  struct Refusal {
    wire::StatusCode code;  // For the peer.
    Error cause;            // For the log.
  };

  // Takes a place among the connections. If there is none, it refuses every offer.
  Handshake(Channels& channels, Peer& peer);
  Handshake(const Handshake&) = delete;
  Handshake& operator=(const Handshake&) = delete;
  ~Handshake();

  // Notes in the Peer what it learns and what is agreed.
  [[nodiscard]] tl::expected<Agreement, Refusal> consider(const wire::InitialData& offer);

 private:
  Channels& channels_;
  Peer& peer_;
  const bool has_place_;
  int offers_ = 0;
};

}  // namespace psgate::gateway
