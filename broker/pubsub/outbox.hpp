// Publications and deletions on their way to other gateways. They wait on a queue, put in their maker's unit of work.
#pragma once

#include "broker/administration.hpp"

namespace psgate::broker {

class Outbox {
 public:
  explicit Outbox(Core& core) : core_(core) {}

  // See Administration for these three.
  [[nodiscard]] Result<QueueView> provide_queue();
  void share(Administration::IsShared is_shared) { is_shared_ = std::move(is_shared); }
  void offer_retained();

  [[nodiscard]] bool takes(std::string_view topic, const TopicPolicy& policy) const {
    return is_shared_ && policy.pub_scope != Scope::q_mgr && is_shared_(topic);
  }
  [[nodiscard]] Status put(UnitOfWork& unit, const Entry& original, Delivery delivery);

 private:
  Core& core_;
  QueuePtr queue_;
  Administration::IsShared is_shared_;
};

}  // namespace psgate::broker
