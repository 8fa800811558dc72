// A conversation's way to its client.
#pragma once

#include "broker/scheduler.hpp"
#include "codec/channel/sharing.hpp"

namespace psgate::gateway {

namespace wire = codec::channel;

// Keeps a message's body alive.
using BodyOwner = std::shared_ptr<const void>;

// What is passed need last only until the function returns, but for a body that has an owner.
class Outlet {
 public:
  virtual ~Outlet() = default;

  // Each call ends in one of these two. The last `data_size` bytes of a reply are a message.
  virtual void reply(wire::SegmentType type, codec::ByteView start, codec::ByteView body, BodyOwner owner,
                     std::size_t data_size) = 0;
  virtual void omit_reply() = 0;

  virtual void notify(std::uint32_t request, const wire::Notification& notification) = 0;
  virtual void deliver(const wire::AsyncMessage& message, const codec::Spliced& data, BodyOwner owner) = 0;
  // Sets aside the memory for a message that is to be sent, or says no and calls `retry` later.
  [[nodiscard]] virtual bool reserve(std::size_t size, broker::Task retry) = 0;
  // Whether the client is taking its output fast enough to be sent messages ahead. If not, when_room() tells.
  [[nodiscard]] virtual bool has_room() const = 0;
  virtual void when_room(broker::Task task) = 0;
  // Ends the conversation without telling its client, which has left it. The outlet is gone when this returns.
  virtual void abandon(std::string_view cause) = 0;
};

}  // namespace psgate::gateway
