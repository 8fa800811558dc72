// What this gateway's subscribers may want from elsewhere, as NATS filters. They stand in for MQ's proxy subscriptions.
#pragma once

#include "broker/broker.hpp"
#include "gateway/nats/subjects.hpp"
#include "gateway/nats/topology.hpp"

namespace psgate::gateway::nats {

class Interest {
 public:
  // `on_wider` is called at once, from inside the broker, when the filters no longer pass all that is wanted.
  Interest(broker::Broker& broker, broker::Task on_wider);
  Interest(const Interest&) = delete;
  Interest& operator=(const Interest&) = delete;
  ~Interest() { broker_.on_subscription_change(nullptr); }

  [[nodiscard]] const std::vector<std::string>& filters() const { return filters_; }
  // Works the filters out anew. True if they have changed.
  bool refresh(const Topology& topology);
  // Whether a subscription has ended since then.
  [[nodiscard]] bool may_be_narrower() const { return may_be_narrower_; }

 private:
  void count(const broker::Subscription& subscription, bool comes);

  broker::Broker& broker_;
  broker::Task on_wider_;
  std::map<Path, std::size_t> subscriptions_;
  std::set<std::string> clusters_;
  std::vector<std::string> filters_;
  bool may_be_narrower_ = false;
};

}  // namespace psgate::gateway::nats
