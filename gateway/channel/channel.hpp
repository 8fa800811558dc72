// One end of a channel of any type, with no socket: bytes in, bytes out.
#pragma once

#include "codec/channel/compression.hpp"
#include "gateway/channel/handshake.hpp"
#include "gateway/channel/output.hpp"

namespace psgate::gateway {

// It cuts the stream into segments, has a Handshake answer the offers, and gives the rest to an Agent.
class Channel {
 public:
  enum class Phase {
    negotiating,
    agreed,  // The peer may still make another offer.
    running,
    closing,    // The connection is to be closed once the output is sent.
    abandoned,  // It is to be closed at once.
  };

  // `on_change` says that it is time to take the output, though there may be none, and then to resume(); or that it has
  // ended. It must not destroy the channel.
  Channel(Channels& channels, Endpoint address, broker::Task on_change);
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] bool ended() const { return phase_ >= Phase::closing; }
  [[nodiscard]] bool abandoned() const { return phase_ == Phase::abandoned; }
  [[nodiscard]] const Peer& peer() const { return peer_; }

  // For whoever has the socket.

  // Before the first bytes, if they come through TLS.
  void secure(tls::Agreement agreement) { peer_.tls = std::move(agreement); }
  // Gives the connection to the agent of a message channel. One that this gateway has made begins so.
  void hand_over(std::unique_ptr<Agent> agent);
  [[nodiscard]] bool wants_input() const;
  void receive(codec::ByteView bytes);
  // No further segment is read until all of it has been taken and resume() is called, which bounds what a peer that
  // never reads can cost.
  [[nodiscard]] codec::Bytes take_output();
  void sent_some(std::size_t bytes) { buffer_.note_progress(bytes); }
  // The output has been sent.
  void resume();
  // Whether it has work under way, or has had any since it was last asked.
  [[nodiscard]] bool has_been_busy();

  // For its agent.

  [[nodiscard]] Peer& peer() { return peer_; }
  [[nodiscard]] std::size_t segment_size() const { return segment_size_; }
  // Whether it is the gateway, and not the peer, that has something to do.
  [[nodiscard]] bool is_behind() const { return reading_ == Reading::stalled || being_sent_ > 0; }
  // Sets aside the memory for the agent to hold so many bytes in all, or says no and calls `retry` later.
  [[nodiscard]] bool reserve(std::size_t bytes, broker::Task retry);
  // The peer has sent the whole of something, so its time starts anew.
  void note_whole_received() { buffer_.await_peer(false); }
  // The agent may now take the segment that it could not.
  void read_on();
  // Whether the peer is taking its output fast enough to be sent what it has not asked for. If not, when_room() tells.
  [[nodiscard]] bool has_room() const { return writing_ == Writing::idle && output_.size() < Buffers::allowance; }
  void when_room(broker::Task task) { awaiting_room_.push_back(std::move(task)); }
  // Whether so much message data is to go by send_compressed().
  [[nodiscard]] bool compresses(std::size_t data_size) const;
  // After adding to the output in any way, or finishing a piece of work, the agent calls flush().
  [[nodiscard]] Output& output() { return output_; }
  void send(wire::Addressee to, wire::SegmentType type, std::uint8_t flags,
            std::initializer_list<codec::ByteView> parts = {});
  // The source holds `size` bytes. If they are a reply's, its data is all but the first `structures_size`.
  void send_compressed(Output::Source plain, std::size_t size, std::size_t structures_size = 0);
  void flush();
  // Tells the peer, and gives the failure that closes the channel.
  [[nodiscard]] Status refuse(wire::StatusCode code, Error cause);
  [[nodiscard]] Status refuse_out_of_place(wire::SegmentType type);
  void close();
  void abandon(std::string_view cause);
  // Why a message channel's connection was closed, if that was not its agent's doing. Empty if the peer hung up.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  void log_closing(std::string_view cause);
  [[nodiscard]] bool joins_q_mgrs() const { return joins_q_mgrs_; }

 private:
  enum class Reading { awaiting_bytes, processing, stalled };  // Stalled by a segment that the agent cannot take yet.
  enum class Writing { idle, sending };

  void advance();
  // Says whether it has stalled.
  [[nodiscard]] Result<bool> process();
  [[nodiscard]] bool can_take(const wire::Segment& segment);
  [[nodiscard]] Status on_segment(const wire::Segment& segment);
  [[nodiscard]] Status on_offer(const wire::Segment& segment);
  void await_admission();
  [[nodiscard]] wire::Compression compression() const { return wire::Compression{peer_.compression}; }
  [[nodiscard]] bool awaits_rest() const { return agent_ && agent_->awaits_rest(); }
  [[nodiscard]] std::size_t output_held() const { return output_.size() + being_sent_; }

  Channels& channels_;
  broker::Task on_change_;
  Peer peer_;
  Handshake handshake_;
  Phase phase_ = Phase::negotiating;
  Reading reading_ = Reading::awaiting_bytes;
  Writing writing_ = Writing::idle;
  bool joins_q_mgrs_ = false;
  std::string cause_;
  codec::Bytes input_;
  Output output_;
  std::size_t segment_size_, being_sent_ = 0;
  Buffers::Share buffer_;
  broker::Timer admission_deadline_, next_turn_;
  std::list<broker::Task> awaiting_room_;
  std::unique_ptr<Agent> agent_;  // From the first agreement.
};

// For the log.
[[nodiscard]] std::string out_of_place(wire::SegmentType type);

}  // namespace psgate::gateway
