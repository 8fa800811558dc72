// The server's end of a client channel, with no socket: bytes in, bytes out.
#pragma once

#include "codec/channel/handshake.hpp"
#include "gateway/mqi/conversation.hpp"

namespace psgate::gateway {

class Channel {
 public:
  // `on_change` says that there is output, or that it wants input again, or has ended. It must not destroy the channel.
  Channel(Clients& clients, Endpoint address, broker::Task on_change);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] const Peer& peer() const { return peer_; }
  // Before the first bytes, if they come through TLS.
  void secure(tls::Agreement agreement) { peer_.tls = std::move(agreement); }
  void receive(codec::ByteView bytes);
  // No further call is read until resume(), which bounds what a peer that never reads can cost.
  [[nodiscard]] codec::Bytes take_output();
  // The output has been sent.
  void resume();

  [[nodiscard]] bool wants_input() const;
  // Once the output is sent, the connection is to be closed.
  [[nodiscard]] bool ended() const { return ended_; }
  // It is to be closed at once.
  [[nodiscard]] bool abandoned() const { return abandoned_; }
  // Whether it has work under way, or has had a call since it was last asked.
  [[nodiscard]] bool has_been_busy();

 private:
  void advance();
  [[nodiscard]] Status process();
  [[nodiscard]] bool has_memory_for(const wire::Segment& segment);
  [[nodiscard]] std::size_t longest_call() const;
  void await_handshake();
  [[nodiscard]] Status on_segment(const wire::Segment& segment);
  [[nodiscard]] Status on_initial_data(const wire::Segment& segment);
  [[nodiscard]] Status on_identity(const wire::Segment& segment);
  [[nodiscard]] Status on_call(const wire::Segment& segment);
  void on_reply(wire::SegmentType type, std::initializer_list<codec::ByteView> parts);
  void beat();

  void send(wire::SegmentType type, std::uint8_t flags, std::initializer_list<codec::ByteView> parts = {});
  [[nodiscard]] Status refuse(wire::StatusCode code, Error cause);
  void end();
  void abandon(std::string_view cause);

  Clients& clients_;
  broker::Broker& broker_;
  const bool admitted_;  // If not, it stays only to say so.
  broker::Task on_change_;
  Peer peer_;
  std::optional<wire::InitialData> agreed_;
  int negotiation_rounds_ = 0;
  codec::Bytes input_, output_;
  wire::Reassembler reassembler_;
  std::size_t call_size_ = 0;  // So far, of the call that is being received.
  Buffers::Share buffer_;
  std::optional<Conversation> conversation_;
  bool call_in_progress_ = false, processing_ = false, sending_ = false, called_ = false;
  bool ended_ = false, abandoned_ = false;
  broker::Timer handshake_deadline_, heartbeat_;
};

}  // namespace psgate::gateway
