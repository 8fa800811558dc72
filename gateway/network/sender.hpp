// The sending end of a message channel: it empties a transmission queue in batches.
#pragma once

#include "gateway/messages/rendering.hpp"
#include "gateway/network/mca.hpp"
#include "gateway/network/outbound_batch.hpp"

namespace psgate::gateway::network {

// Messages are sent as they are taken. The other end is asked to commit them only once their doubt is in the store.
class Sender final : public Role {
 public:
  Sender(Mca& mca, OutboundBatch& batch);

  void start() override;
  void quiesce() override;
  void stop() override;
  [[nodiscard]] Status on_segment(const wire::Segment& segment) override;
  [[nodiscard]] bool awaits_peer() const override;
  [[nodiscard]] Progress progress() const override;

 private:
  enum class Step {
    resyncing,
    resetting,
    filling,
    converting,
    probing,  // The batch is whole, and waits for the answer to a heartbeat.
    storing,
    confirming,
    over
  };
  // A message from behind its MQXQH.
  struct Outgoing {
    broker::Address to;
    Rendered rendered;
  };

  [[nodiscard]] Status open_queue();
  [[nodiscard]] Status resync();
  void after_resync();
  void rest();
  void fill();
  void on_messages(broker::Consumer::Batch found);
  [[nodiscard]] Result<Outgoing> unwrap(const broker::Entry& entry) const;
  void convert_and_send(broker::Position position, Outgoing message);
  void send(broker::Position position, Result<Outgoing> message);
  [[nodiscard]] Result<Cutter> cutter_for(const Outgoing& message, std::int32_t sequence) const;
  void reject(broker::Position position, const Error& cause);
  [[nodiscard]] bool is_full() const;
  void close_batch();
  void ask_for_commit();
  void beat();
  void on_beat(const wire::Segment& segment);
  [[nodiscard]] Status on_status(const wire::Segment& segment);
  void on_committed(const wire::Segment& segment);
  void leave_as_the_other_end_asks();

  Mca& mca_;
  broker::Broker& broker_;
  const broker::ChannelDefinition& channel_;
  const Terms& terms_;
  const SyncRecords records_;
  OutboundBatch& batch_;
  Step step_ = Step::resyncing;
  std::int32_t sequence_ = 0;  // Of the last message sent.
  std::int32_t reset_to_ = 0;
  Luwid luwid_{};
  std::size_t bytes_ = 0;
  broker::SteadyTime batch_opened_, commit_asked_;
  bool awaits_beat_ = false, awaits_room_ = false;
  broker::Timer heartbeat_timer_, disconnect_timer_;
  std::optional<broker::Consumer> consumer_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::network
