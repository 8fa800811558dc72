// Sends each delayed message on its way when it is due.
#pragma once

#include "broker/queues/consumer.hpp"
#include "broker/transaction.hpp"

namespace psgate::gateway {

class DelayedDelivery {
 public:
  explicit DelayedDelivery(broker::Broker& broker);

 private:
  [[nodiscard]] broker::Consumer::Choice choose();
  void release(broker::Transaction& transaction, const broker::Entry& held);
  // False if it can be neither discarded nor dead-lettered.
  [[nodiscard]] bool give_up(broker::Transaction& transaction, const broker::Entry& entry, const Error& cause);

  broker::Broker& broker_;
  broker::Timer timer_;
  broker::Consumer consumer_;
};

}  // namespace psgate::gateway
