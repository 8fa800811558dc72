// The sender, server, receiver and requester channels of one queue manager: when each runs, and what it has done.
#pragma once

#include "gateway/channel/outgoing_call.hpp"
#include "gateway/network/initiator.hpp"
#include "gateway/network/outbound_batch.hpp"
#include "gateway/network/recording.hpp"
#include "gateway/network/status.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway::network {

// Until serve() is called it makes no connection, whatever it is told, so a script can be tried on it.
class MessageChannels final : public ChannelType {
 public:
  using Definition = broker::ChannelDefinition;
  // Of the queue managers that send to one channel, since each has a record.
  static constexpr std::size_t most_partners = 1000;

  // `timeout` is for an answer that HBINT does not bound.
  MessageChannels(events::Events& events, Admission& admission, log::Throttle& log, Offload offload,
                  broker::Duration timeout);

  // Straight after the broker's recovery: takes the messages that are in doubt.
  void recover();
  // Starts the channels that were running, and from now on those that are triggered.
  void serve(Dial dial);
  // Lets each finish its batch. Those that were running will start again with the gateway.
  void quiesce();
  // Once the connections have gone.
  void shut_down();

  [[nodiscard]] bool serves(const wire::InitialData& offer, const Definition& channel) const override;
  [[nodiscard]] Status check_room(const Definition& channel, const Peer& peer) const override;
  [[nodiscard]] std::unique_ptr<Agent> make_agent(Channel& connection, const Definition& channel) override;

  // For administrators, whose authority has been checked. It is their caller that marks a channel as stopped or not.

  // Fails if the channel is running, or cannot.
  [[nodiscard]] Status check_may_start(const Definition& channel) const;
  void start(const Definition& channel);
  struct Stop {
    bool at_once = false;
    std::string address, q_mgr;  // Of the partners that are meant. Empty for all.
  };
  // Says how many instances that were, counting one that was calling or waiting to.
  std::size_t stop(const Definition& channel, const Stop& stop);
  [[nodiscard]] Status ping(const Definition& channel, std::size_t length, const std::function<void(Status)>& done);
  // These give a note on what they did.
  [[nodiscard]] Result<std::string> reset(const Definition& channel, std::int64_t next_sequence);
  [[nodiscard]] Result<std::string> resolve(const Definition& channel, bool commits);
  [[nodiscard]] Status check_may_delete(const Definition& channel) const;
  // It has been deleted.
  void forget(const Definition& channel);

  // One for each instance; or, with none, one if it is calling, retrying, stopped, in doubt or has failed.
  [[nodiscard]] std::vector<ChannelStatus> current_status(const Definition& channel) const;
  [[nodiscard]] std::vector<ChannelStatus> saved_status(const Definition& channel) const;
  [[nodiscard]] Summary summary_of(const Definition& channel) const;
  // What the channels with STATCHL have moved since this was last called.
  [[nodiscard]] std::vector<Interval> take_intervals();
  [[nodiscard]] bool has_intervals() const { return !intervals_.empty(); }
  // Null, and forgotten, unless the channel has RECORD(YES).
  [[nodiscard]] Recording* recording_of(const std::string& name);

  // For agents.

  [[nodiscard]] broker::Broker& broker() const { return broker_; }
  [[nodiscard]] log::Throttle& log() const { return log_; }
  [[nodiscard]] broker::Duration timeout() const { return timeout_; }
  void offload(broker::Task work, broker::Task done) const { offload_(std::move(work), std::move(done)); }
  // These two decide whether an agent that answers, or that has called, may run, and with whose authority.
  [[nodiscard]] Result<broker::Principal> admit(Mca& mca);
  [[nodiscard]] Result<broker::Principal> accept_answer(const Mca& mca);
  // A requester has asked a sender channel to call it.
  void call_back(const std::string& name);
  [[nodiscard]] Result<broker::QueueView> transmission_queue_of(const Definition& channel) const;
  [[nodiscard]] OutboundBatch& batch_of(const Definition& channel);
  void on_begin(const Mca& mca);
  void on_success(const Mca& mca);
  void count(const Mca& mca, const Traffic& batch);
  void on_end(Mca& mca, const Status& outcome);

 private:
  // What is known of a channel beyond its definition and its records.
  struct Standing {
    explicit Standing(broker::Scheduler& scheduler) : retry(scheduler) {}

    [[nodiscard]] Mca* instance_with(const std::string& q_mgr, const Mca* other_than = nullptr) const;

    std::vector<Mca*> instances;
    std::uint64_t call = 0;  // The number of the one that is being made.
    broker::Timer retry;
    std::int32_t short_retries = 0, long_retries = 0;  // Used up.
    std::string last_error;
    std::optional<OutboundBatch> batch;
    Traffic traffic;
    std::optional<Recording> recording;
  };

  [[nodiscard]] const Definition* find(const std::string& name) const {
    return broker_.catalog().find<Definition>(name);
  }
  [[nodiscard]] SyncRecords records_of(const Definition& channel) const { return {broker_.checkpoints(), channel}; }
  [[nodiscard]] Standing& standing_of(const std::string& name);
  [[nodiscard]] const Standing* find_standing(const std::string& name) const;
  // Whether it is doing what starting it would begin.
  [[nodiscard]] bool is_under_way(const Definition& channel) const;
  [[nodiscard]] Result<OutgoingCall> call_for(const Definition& channel) const;
  void call(const Definition& channel);
  void on_trigger(const Definition& channel);
  [[nodiscard]] Status check_partners(const Mca& mca) const;
  // An instance or a call has ended. It tries again if it is to.
  void conclude(const Definition& channel, const std::string& address, const Status& outcome, bool is_ours);
  [[nodiscard]] std::optional<std::int32_t> next_retry(const Definition& channel, Standing& standing) const;
  [[nodiscard]] ChannelStatus status_with(const Definition& channel, SyncRecord record) const;

  broker::Broker& broker_;
  events::Events& events_;
  Admission& admission_;
  log::Throttle& log_;
  const Offload offload_;
  const broker::Duration timeout_;
  Dial dial_;  // Empty unless the gateway is serving.
  std::uint64_t calls_ = 0;
  std::map<std::string, Standing> standings_;
  std::map<std::pair<std::string, std::string>, Interval> intervals_;
  std::optional<Initiator> initiator_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::network
