// The receiving end of a message channel: it puts each batch in one unit of work, with its record.
#pragma once

#include <set>

#include "broker/session.hpp"
#include "broker/transaction.hpp"
#include "gateway/network/mca.hpp"

namespace psgate::gateway::network {

class Receiver final : public Role {
 public:
  explicit Receiver(Mca& mca);

  void start() override {}
  void quiesce() override;
  void stop() override;
  [[nodiscard]] bool can_take(const wire::Segment& segment) override;
  [[nodiscard]] Status on_segment(const wire::Segment& segment) override;
  [[nodiscard]] bool awaits_peer() const override { return step_ == Step::reading; }
  [[nodiscard]] bool is_paused() const override { return step_ == Step::paused; }
  [[nodiscard]] std::size_t bytes_held() const override { return joiner_.bytes_held(); }
  [[nodiscard]] Progress progress() const override;

 private:
  enum class Step {
    reading,
    paused,  // A put is to be tried again.
    awaiting_memory,
    storing,
    over
  };
  struct Delivery {
    broker::Entry entry;
    broker::Address to;
    bool ends_batch = false;
    std::int32_t retries = 0;
  };
  // The open batch.
  struct Batch {
    Traffic traffic;
    Luwid luwid{};
    std::int32_t sequence = 0;  // Of its last message.
    bool has_persistent = false, has_dead_letters = false;
    std::set<broker::Address> given_up;  // Where a message has used up its retries.
  };
  // Why the batch has been backed out. The sender is told when it next asks, since until then it does not listen.
  struct Failure {
    Error cause;
    wire::Verdict verdict;
  };

  [[nodiscard]] SyncRecord record() const;
  [[nodiscard]] Status on_message(const wire::Segment& segment);
  [[nodiscard]] Status on_status(const wire::Segment& segment);
  [[nodiscard]] Status on_reset(const wire::Segment& segment);
  void on_resync(const wire::Segment& segment);
  void on_heartbeat();
  void deliver(Delivery delivery);
  [[nodiscard]] Status put(broker::Transaction& transaction, const Delivery& delivery) const;
  void pause(Delivery delivery);
  void fail_batch(Error cause, wire::Verdict verdict);
  void commit();
  // Nothing more is read until then.
  void when_stored(broker::Task answer);
  [[nodiscard]] broker::Task resumption();
  void read_on();

  Mca& mca_;
  broker::Broker& broker_;
  const broker::ChannelDefinition& channel_;
  const Terms& terms_;
  const SyncRecords records_;
  broker::Session session_;
  Joiner joiner_;
  Step step_ = Step::reading;
  Batch batch_;
  std::optional<Failure> failure_;
  broker::Timer retry_timer_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::network
