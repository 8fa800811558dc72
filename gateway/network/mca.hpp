// The message channel agent: one end of one connection between two queue managers.
#pragma once

#include "codec/writer.hpp"
#include "gateway/channel/channel.hpp"
#include "gateway/network/pieces.hpp"
#include "gateway/network/status.hpp"
#include "gateway/network/terms.hpp"

namespace psgate::gateway::network {

class MessageChannels;

// What an agent does once the two ends agree: it sends, or it receives.
class Role {
 public:
  virtual ~Role() = default;

  virtual void start() = 0;
  // It is to end the channel as soon as that leaves nothing in doubt.
  virtual void quiesce() = 0;
  // The channel has ended, and nothing more will be asked. The role itself may be what ended it.
  virtual void stop() = 0;

  [[nodiscard]] virtual bool can_take(const wire::Segment& /*segment*/) { return true; }
  // A failure is one of the protocol.
  [[nodiscard]] virtual Status on_segment(const wire::Segment& segment) = 0;

  [[nodiscard]] virtual bool awaits_peer() const = 0;
  [[nodiscard]] virtual bool is_paused() const { return false; }
  [[nodiscard]] virtual std::size_t bytes_held() const { return 0; }
  [[nodiscard]] virtual Progress progress() const = 0;
};

// It negotiates, gives the rest to a Role, and tells MessageChannels how it ended.
class Mca final : public Agent {
 public:
  enum class Purpose { answer, call, ping };
  // So many bytes are to come back.
  struct Probe {
    std::size_t length = 0;
    std::function<void(Status)> done;
  };

  Mca(MessageChannels& channels, Channel& channel, broker::ChannelDefinition definition, Purpose purpose, Probe probe);
  Mca(const Mca&) = delete;
  Mca& operator=(const Mca&) = delete;
  ~Mca() override;

  void start() override;
  void stop() override;
  [[nodiscard]] bool can_take(const wire::Segment& segment) override { return !role_ || role_->can_take(segment); }
  [[nodiscard]] Status on_segment(const wire::Segment& segment) override;
  [[nodiscard]] bool has_admitted_peer() const override { return has_begun() || has_ended_; }
  [[nodiscard]] bool awaits_rest() const override { return bytes_held() > 0; }
  [[nodiscard]] bool has_been_busy() override { return role_ && !has_ended_ && role_->progress().messages > 0; }
  [[nodiscard]] std::size_t bytes_held() const override { return role_ && !has_ended_ ? role_->bytes_held() : 0; }

  // As it was when the connection was made.
  [[nodiscard]] const broker::ChannelDefinition& definition() const { return definition_; }
  [[nodiscard]] Purpose purpose() const { return purpose_; }
  // Blank until the other end has spoken.
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Peer& peer() const { return channel_.peer(); }
  // As in CONNAME. The port is there if this end called it.
  [[nodiscard]] std::string address() const;
  [[nodiscard]] const broker::Principal& principal() const { return principal_; }
  [[nodiscard]] const Figures& figures() const { return figures_; }
  [[nodiscard]] bool has_begun() const { return role_ != nullptr; }
  [[nodiscard]] bool is_stopping() const { return farewell_.has_value(); }
  [[nodiscard]] State state() const;
  void describe(ChannelStatus& status) const;

  // `farewell` is what the other end is told.
  void quiesce(wire::StatusCode farewell);
  // At once, with nothing said. A batch may be left in doubt.
  void cut_off(const Status& outcome);
  void force_stop();

  // For its role.

  [[nodiscard]] MessageChannels& channels() const { return channels_; }
  [[nodiscard]] Channel& channel() const { return channel_; }
  [[nodiscard]] codec::Coding coding() const { return coding_; }
  void send(wire::SegmentType type, std::uint8_t flags, codec::ByteView body = {}, const Luwid& luwid = {});
  void send(Cutter message);
  [[nodiscard]] codec::Bytes written(const auto& body) const;
  // The other end's time to answer starts now.
  void await_answer();
  [[nodiscard]] broker::Duration silence() const;
  // The other end has answered, so its failures so far are forgiven.
  void note_success();
  void count(const Traffic& batch);
  void note_queue_time(broker::Duration waited);
  // With a verdict, the other end is told. The role has been stopped when these return.
  void end(const Status& outcome, std::optional<wire::Verdict> verdict = {});
  void end_as_asked();

 private:
  [[nodiscard]] Status negotiate(const wire::Segment& segment);
  [[nodiscard]] Status on_offer(const wire::Segment& segment, const InitialData& offer);
  [[nodiscard]] Status on_answer(const wire::Segment& segment, const InitialData& answer);
  [[nodiscard]] Status on_echo(const wire::Segment& segment);
  void send_offer();
  void begin();
  void watch_silence(broker::Duration delay);
  void record_sent(codec::ByteView segments);
  void finish(const Status& outcome);

  MessageChannels& channels_;
  Channel& channel_;
  broker::Scheduler& scheduler_;
  const broker::ChannelDefinition definition_;
  const Purpose purpose_;
  const Probe probe_;
  codec::Coding coding_;
  InitialData own_;
  Terms terms_;
  int offers_ = 0;
  codec::Bytes echo_;  // That a ping awaits.
  broker::Principal principal_ = broker::Principal::nobody();
  Figures figures_;
  broker::SteadyTime last_heard_, awaited_since_;
  broker::Timer silence_timer_;
  std::optional<wire::StatusCode> farewell_;
  bool has_ended_ = false;
  std::unique_ptr<Role> role_;
};

codec::Bytes Mca::written(const auto& body) const { return codec::write(body, coding_).value(); }

// A STATUS with no body has the code `none`.
[[nodiscard]] Result<wire::Verdict> verdict_in(const wire::Segment& status);
[[nodiscard]] tl::unexpected<Error> misplaced(const wire::Segment& segment);
[[nodiscard]] inline bool has_flag(const wire::Segment& segment, int flags) {
  return (segment.header.flags & flags) != 0;
}

}  // namespace psgate::gateway::network
