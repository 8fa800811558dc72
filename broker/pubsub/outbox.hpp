// Publications and deletions on their way to other gateways. They wait on a queue, put in their maker's unit of work.
#pragma once

#include "broker/queues/queue.hpp"

namespace psgate::broker {

class Outbox {
 public:
  using IsShared = std::function<bool(std::string_view topic)>;

  explicit Outbox(Broker& broker) : broker_(broker) {}

  // Defines the queue if need be. Until this is called, and after close(), no topic is shared.
  [[nodiscard]] Result<QueuePtr> open(IsShared is_shared);
  void close();

  [[nodiscard]] bool takes(std::string_view topic, const TopicPolicy& policy) const {
    return queue_ && policy.pub_scope != Scope::q_mgr && is_shared_(topic);
  }
  [[nodiscard]] Status put(UnitOfWork& unit, const Entry& original, Delivery delivery);
  // For gateways that have come to be within reach of the retained publications that were made here.
  void offer_retained();

 private:
  Broker& broker_;
  QueuePtr queue_;
  IsShared is_shared_;
};

}  // namespace psgate::broker
