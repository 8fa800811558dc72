// What runs on a channel once its handshake is agreed: MQ's message channel agent. Each type of channel has its own.
#pragma once

#include "broker/objects/definitions.hpp"
#include "codec/channel/handshake.hpp"
#include "codec/channel/segment.hpp"
#include "codec/result.hpp"
#include "gateway/security/peer.hpp"

namespace psgate::gateway {

namespace wire = codec::channel;

class Channel;

// That of a client gets every segment but status, heartbeats and the offers of the handshake. Those that are addressed
// to the socket may come before start(). That of a message channel gets every segment, and logs its own end.
class Agent {
 public:
  virtual ~Agent() = default;

  // The peer has made its last offer, and the first segment of its work is next.
  virtual void start() = 0;
  // The channel is closing. Whatever is uncommitted must be backed out now.
  virtual void stop() = 0;

  // If it says no, the channel reads nothing more until the agent next calls it.
  [[nodiscard]] virtual bool can_take(const wire::Segment& segment) = 0;
  // A failure closes the channel.
  [[nodiscard]] virtual Status on_segment(const wire::Segment& segment) = 0;

  // Whether the peer has been let in. If it has not, its time is limited.
  [[nodiscard]] virtual bool has_admitted_peer() const = 0;
  // Whether the peer owes it the rest of something.
  [[nodiscard]] virtual bool awaits_rest() const = 0;
  // Whether it has work under way, or has had any since it was last asked.
  [[nodiscard]] virtual bool has_been_busy() = 0;
  [[nodiscard]] virtual std::size_t bytes_held() const = 0;
};

class ChannelType {
 public:
  virtual ~ChannelType() = default;

  // Whether that channel is of this type, and is what the peer that makes this offer wants.
  [[nodiscard]] virtual bool serves(const wire::InitialData& offer,
                                    const broker::ChannelDefinition& definition) const = 0;
  [[nodiscard]] virtual Status check_room(const broker::ChannelDefinition& definition, const Peer& peer) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Agent> make_agent(Channel& channel,
                                                          const broker::ChannelDefinition& definition) = 0;
};

}  // namespace psgate::gateway
