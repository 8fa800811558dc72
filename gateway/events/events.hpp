// Puts event messages on the SYSTEM.ADMIN.*.EVENT queues. The other files of this folder say what each holds, and when
// it is wanted.
#pragma once

#include "broker/broker.hpp"
#include "gateway/events/event.hpp"

namespace psgate::gateway::events {

// An event never fails or delays whoever caused it, and never causes another. One that cannot be put is logged and
// discarded.
class Events {
 public:
  // Starts to watch the queues for performance events.
  explicit Events(broker::Broker& broker);
  ~Events();

  [[nodiscard]] broker::Broker& broker() const { return broker_; }
  [[nodiscard]] const broker::QueueManagerDefinition& q_mgr() const { return broker_.catalog().queue_manager(); }
  // With the parameter that most events start with, which is the queue manager's name.
  [[nodiscard]] Event begin(Category category, codec::Reason reason) const;

  // It is put in a task of its own, so this may be called from anywhere, even from inside the broker.
  void raise(Event event);
  // Puts what has been raised at once, so that it is stored together with the change that it tells of.
  void flush();
  // Puts the last ones. Any that come later are discarded.
  void stop();

 private:
  [[nodiscard]] codec::Status put(Event event);

  broker::Broker& broker_;
  std::vector<Event> raised_;
  bool is_putting_ = false, has_stopped_ = false;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::events
