// A command that has been taken off its queue, and what it refers to.
#pragma once

#include "broker/transaction.hpp"
#include "codec/pubsub/command_message.hpp"
#include "codec/pubsub/response.hpp"
#include "codec/result.hpp"

namespace psgate::gateway {

using codec::Checked;
using codec::Param;

class Announcer;

// Where a command's topics lie in the topic tree.
struct TopicSpace {
  std::string stream;
  std::string prefix;   // The stream's topic string, then the subscription point's.
  bool is_new = false;  // The stream is not yet one, and the command may make it one.

  [[nodiscard]] std::string whole(std::string_view topic) const { return broker::join_topic(prefix, topic); }
  [[nodiscard]] std::size_t prefix_size() const { return prefix.empty() ? 0 : prefix.size() + 1; }
};

// The traditional identity of a subscriber or a publisher.
struct Identity {
  broker::Address address;
  broker::CorrelId correl_id;  // Empty without CorrelAsId.
};

struct CommandRequest {
  broker::Transaction& transaction;
  broker::CatchUp& catch_up;
  Announcer& announcer;
  const broker::Entry& entry;
  const codec::Md& md;
  codec::Dialect dialect;
  const codec::Command& command;
  TopicSpace space;

  [[nodiscard]] broker::Broker& broker() const { return transaction.broker(); }
  [[nodiscard]] const broker::Principal& principal() const { return entry.content().provenance.principal; }
  [[nodiscard]] const std::string& user() const { return principal().user; }
  // RFH1 and PCF registrations behave as in V6, and RFH2 ones as in V7.
  [[nodiscard]] bool is_v6() const { return dialect != codec::Dialect::rfh2; }
  [[nodiscard]] broker::Wildcards wildcards() const {
    return is_v6() ? broker::Wildcards::characters : broker::Wildcards::levels;
  }

  // These fail with 3081. A plain topic is as the command has it, and a pattern is whole.
  [[nodiscard]] Checked<void> check_authority(const std::string& topic, broker::Rights needed) const;
  [[nodiscard]] Checked<void> check_authority(const broker::Pattern& pattern, broker::Rights needed) const;
  [[nodiscard]] Checked<void> check_may_receive(const broker::SubscriptionDefinition& registration) const;
  [[nodiscard]] Checked<void> check_may_put(const broker::Address& address) const;

  // Its queue may be empty.
  [[nodiscard]] Checked<Identity> identity() const;
  [[nodiscard]] Checked<Identity> identity_with_queue() const;
};

// Checks that the command is within the limits, came on the right queue, and names a stream, a subscription point and
// topics that exist.
[[nodiscard]] Checked<TopicSpace> space_of(const broker::Catalog& catalog, const codec::CommandMessage& message,
                                           std::size_t message_size, const std::string& queue);

// Checks that publications can be put there, and says whether the queue is temporary.
[[nodiscard]] Checked<bool> check_destination(const broker::Broker& broker, const broker::Address& address);

}  // namespace psgate::gateway
