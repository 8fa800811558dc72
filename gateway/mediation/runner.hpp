// One mediation at work.
#pragma once

#include "broker/queues/search.hpp"
#include "broker/transaction.hpp"
#include "gateway/mediation/mediations.hpp"
#include "gateway/mediation/passage.hpp"
#include "gateway/messages/rendering.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::mediation {

// A message stays on its queue, locked, while the steps run. Only then is it taken, in one short transaction with all
// its puts. So a crash, a stop or an ALTER has nothing to undo, and no unit of work waits for a service.
class Runner {
 public:
  Runner(broker::Broker& broker, const Offload& offload, const Services& services);
  ~Runner() { let_go(); }

  // After any change in the catalog. If the definition is another, the messages in hand start afresh.
  void follow(const broker::MediationDefinition& definition);
  [[nodiscard]] MediationStatus status() const;
  [[nodiscard]] bool resolve(Resolution resolution);

 private:
  struct Attempt;
  // A message in hand. Each function that takes one may end it, and with it all the others.
  struct Job {
    Job(broker::Scheduler& scheduler, broker::Position position) : position(position), pause(scheduler) {}

    const broker::Position position;
    Rendered original;
    std::string topic;
    broker::WallTime taken;
    std::int32_t failures = 0;
    bool is_held = false, is_to_be_skipped = false;
    Error cause;  // Of the last failure.
    broker::Timer pause;
    broker::Lifeline lifeline;
  };
  using Deed = std::function<Status(broker::Transaction&, const broker::Entry&)>;

  void open();
  void block(const Error& cause);
  void let_go();
  [[nodiscard]] Result<broker::QueueView> check_can_take() const;
  [[nodiscard]] Status check_can_run() const;
  [[nodiscard]] bool has_room() const;
  void ask_for_more();

  void begin(broker::Consumer::Found found);
  void try_anew(Job& job);
  void advance(Job& job, const std::shared_ptr<Attempt>& attempt, std::size_t bytes);
  void on_advanced(Job& job, const std::shared_ptr<Attempt>& attempt);
  void deliver(Job& job, const std::shared_ptr<Attempt>& attempt);
  void on_failure(Job& job, const Error& cause);
  void set_aside(Job& job);
  void hold(Job& job, std::string_view why);
  // Takes the message and does the deed in one transaction, and calls back. If the message has gone, ends the job.
  void settle(Job& job, const Deed& deed, const std::function<void(const Status&)>& done);
  void end(Job& job);
  void note(const Job& job, std::string_view fate);

  broker::Broker& broker_;
  const Offload& offload_;
  const Services& services_;
  broker::MediationDefinition definition_;
  std::shared_ptr<const Plan> plan_;  // Null if a stored definition makes no sense.
  std::optional<broker::Search> search_;
  std::optional<broker::Consumer> consumer_;  // While it runs.
  std::map<broker::Position, Job> jobs_;
  std::size_t bytes_in_hand_ = 0;
  bool awaits_memory_ = false;
  Counts counts_;
  std::string obstacle_, last_error_;
  log::Throttle log_;
  broker::Timer reopening_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::mediation
