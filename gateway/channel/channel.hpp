// The server's end of a client channel, with no socket: bytes in, bytes out.
#pragma once

#include "codec/channel/handshake.hpp"
#include "gateway/mqi/conversation.hpp"

namespace psgate::gateway {

class Channel {
 public:
  // `on_change` says that there is output, or that the channel has ended. It must not destroy the channel.
  Channel(broker::Broker& broker, std::string peer, broker::Task on_change);

  void receive(codec::ByteView bytes);
  // No further call is read until the last reply has been taken, which bounds what a peer that never reads can cost.
  [[nodiscard]] codec::Bytes take_output() { return std::exchange(output_, {}); }
  // Goes on with the input already received, after output was taken.
  void resume();

  [[nodiscard]] bool wants_input() const;
  // Once the output is sent, the connection is to be closed.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  [[nodiscard]] Status process();
  [[nodiscard]] Status on_segment(const wire::Segment& segment);
  [[nodiscard]] Status on_initial_data(const wire::Segment& segment);
  [[nodiscard]] Status on_identity(const wire::Segment& segment);
  [[nodiscard]] Status on_call(const wire::Segment& segment);
  void on_reply(wire::SegmentType type, std::initializer_list<codec::ByteView> parts);
  void beat();

  void send(wire::SegmentType type, std::uint8_t flags, std::initializer_list<codec::ByteView> parts = {});
  [[nodiscard]] Status refuse(wire::StatusCode code, Error cause);
  void end();

  broker::Broker& broker_;
  broker::Task on_change_;
  Peer peer_;
  std::optional<wire::InitialData> agreed_;
  int negotiation_rounds_ = 0;
  codec::Bytes input_, output_;
  wire::Reassembler reassembler_;
  std::optional<Conversation> conversation_;
  bool call_in_progress_ = false, processing_ = false, ended_ = false;
  broker::Timer handshake_deadline_, heartbeat_;
};

}  // namespace psgate::gateway
