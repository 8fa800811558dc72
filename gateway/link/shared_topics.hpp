// The broker's side of a link's TOPICS. Proxy subscriptions gather what is published here on a queue, which the link
// empties as it does a transmission queue. What it publishes itself passes them by, so nothing goes back.
#pragma once

#include <set>

#include "broker/transaction.hpp"
#include "gateway/client/connection.hpp"
#include "gateway/link/crossing.hpp"

namespace psgate::gateway::link {

// One for each link that has TOPICS, shared by its two workers for those.
class SharedTopics {
 public:
  SharedTopics(broker::Broker& broker, const broker::LinkDefinition& link);

  // Of links and topics that are no longer defined.
  static void drop_unwanted_subscriptions(broker::Broker& broker);

  // Defines the queue and the subscriptions, if need be.
  [[nodiscard]] Status subscribe();
  [[nodiscard]] const std::string& queue() const { return queue_; }

  [[nodiscard]] Result<OutboundMessage> unwrap(broker::EntryList::Found found) const;
  // One that the link's subscription at the other end has had.
  [[nodiscard]] Status publish(broker::Transaction& transaction, const broker::Entry& entry);

  // The names of the subscriptions that the link may have made at the other end.
  [[nodiscard]] std::vector<std::string> remote_subscriptions() const;
  void set_remote_subscriptions(const std::vector<std::string>& names);

  // A subscriber is not told whether a new publication was retained. So the link asks afterwards, about these patterns.
  [[nodiscard]] std::vector<std::string> take_doubts();
  void doubt_all() { doubts_all_ = true; }
  // Retains it here too, unless what is retained here is among the messages that have yet to cross.
  void adopt_retained(const client::Message& publication, const broker::Principal& who,
                      const std::set<std::uint64_t>& yet_to_cross);

  broker::Task on_doubt;

 private:
  [[nodiscard]] std::optional<OutboundTopic> way_out(const broker::Entry& entry, const std::string& topic) const;

  broker::Broker& broker_;
  const std::string link_, queue_;
  const std::vector<std::string> patterns_;
  std::set<std::string> doubts_;
  bool doubts_all_ = false;
};

}  // namespace psgate::gateway::link
