// One conversation's part of a channel: its calls joined from segments, and its answers cut into them.
#pragma once

#include "gateway/mqi/conversation.hpp"
#include "gateway/mqi/server_connection.hpp"

namespace psgate::gateway {

class ServerConnection::Slot final : public Outlet {
 public:
  Slot(ServerConnection& connection, wire::Addressee addressee);
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() override;

  [[nodiscard]] bool has_call_in_progress() const { return call_.has_value(); }
  // Sets aside the memory for a segment of a call, or says no and calls `retry` later.
  [[nodiscard]] bool reserve_for(const wire::Segment& segment, broker::Task retry);
  [[nodiscard]] Status on_call(const wire::Segment& segment);

  void reply(wire::SegmentType type, codec::ByteView start, codec::ByteView body, BodyOwner owner,
             std::size_t data_size) override;
  void omit_reply() override;
  void notify(std::uint32_t request, const wire::Notification& notification) override;
  void deliver(const wire::AsyncMessage& message, const codec::Spliced& data, BodyOwner owner) override;
  [[nodiscard]] bool reserve(std::size_t size, broker::Task retry) override;
  [[nodiscard]] bool has_room() const override { return channel_.has_room(); }
  void when_room(broker::Task task) override { channel_.when_room(std::move(task)); }
  void abandon(std::string_view cause) override;

  Conversation conversation;

 private:
  [[nodiscard]] std::size_t longest_call() const;
  [[nodiscard]] wire::Addressee for_request(std::uint32_t request) const;
  [[nodiscard]] bool grow(std::size_t& part, std::size_t size, broker::Task retry);
  void resize(std::size_t& part, std::size_t size);
  void beat();

  ServerConnection& connection_;
  Channel& channel_;
  Peer& peer_;
  const wire::Addressee addressee_;
  wire::Reassembler reassembler_;
  bool may_be_long_ = false;  // The call that is being received.
  std::size_t received_ = 0;  // So far, of a call that has more segments to come.
  std::size_t held_for_call_ = 0, held_for_message_ = 0;
  std::optional<std::uint32_t> call_;  // The request id of the one in progress.
  broker::Timer heartbeat_;
};

}  // namespace psgate::gateway
