// The server's end of a client channel, with no socket: bytes in, bytes out.
#pragma once

#include <set>

#include "codec/channel/handshake.hpp"
#include "gateway/channel/output.hpp"
#include "gateway/clients.hpp"
#include "gateway/mqi/outlet.hpp"
#include "gateway/peer.hpp"

namespace psgate::gateway {

class Channel {
 public:
  // `on_change` says that it is time to take the output, though there may be none, and then to resume(); or that it has
  // ended. It must not destroy the channel.
  Channel(Clients& clients, Endpoint address, broker::Task on_change);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] const Peer& peer() const { return peer_; }
  // Before the first bytes, if they come through TLS.
  void secure(tls::Agreement agreement) { peer_.tls = std::move(agreement); }
  void receive(codec::ByteView bytes);
  // No further call is read until all of it has been taken and resume() is called, which bounds what a peer that never
  // reads can cost.
  [[nodiscard]] codec::Bytes take_output();
  void sent_some(std::size_t bytes) { buffer_.note_progress(bytes); }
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
  class Lane;

  void advance();
  [[nodiscard]] Status process();
  [[nodiscard]] bool can_take(const wire::Segment& segment);
  void await_handshake();
  void note_activity();
  void watch_for_idleness(broker::Duration delay);
  [[nodiscard]] Status on_segment(const wire::Segment& segment);
  [[nodiscard]] Status on_initial_data(const wire::Segment& segment);
  [[nodiscard]] Status on_socket_action(const wire::Segment& segment);
  [[nodiscard]] Status on_identity(const wire::Segment& segment, Lane& lane);
  [[nodiscard]] Status dismiss(std::uint32_t conversation, std::string_view cause);
  [[nodiscard]] Lane* lane_of(const wire::Addressee& addressee);
  // A lane has added to the output, or has finished a call.
  void on_output();

  [[nodiscard]] std::size_t segment_size() const;
  [[nodiscard]] std::size_t bytes_held() const { return held_by_lanes_ + output_.size() + being_sent_; }
  void send(wire::Addressee to, wire::SegmentType type, std::uint8_t flags,
            std::initializer_list<codec::ByteView> parts = {});
  [[nodiscard]] Status refuse(wire::StatusCode code, Error cause);
  void end();
  void abandon(std::string_view cause);

  Clients& clients_;
  broker::Broker& broker_;
  const bool admitted_;  // If not, it stays only to say so.
  broker::Task on_change_;
  Peer peer_;
  Claim claim_;  // For a conversation that makes none of its own.
  std::optional<wire::InitialData> agreed_;
  int negotiation_rounds_ = 0;
  codec::Bytes input_;
  Output output_;
  std::size_t being_sent_ = 0, held_by_lanes_ = 0, unfinished_calls_ = 0;
  Buffers::Share buffer_;
  bool negotiating_ = true, processing_ = false, stalled_ = false, awaits_memory_ = false, sending_ = false;
  bool called_ = false, ended_ = false, abandoned_ = false;
  broker::Duration longest_idleness_{};  // DISCINT.
  broker::SteadyTime last_active_;
  broker::Timer handshake_deadline_, idleness_deadline_;
  std::set<std::uint32_t> dismissed_;  // Conversations that were ended here, and may still have segments on their way.
  std::map<std::uint32_t, std::unique_ptr<Lane>> lanes_;
};

}  // namespace psgate::gateway
