// The channel initiator: it reads SYSTEM.CHANNEL.INITQ, and starts the channel that each trigger message is for.
#pragma once

#include "broker/broker.hpp"
#include "broker/queues/consumer.hpp"

namespace psgate::gateway::network {

class Initiator {
 public:
  using Start = std::function<void(const broker::ChannelDefinition&)>;

  // Opening the queue triggers the transmission queues on which messages are waiting.
  Initiator(broker::Broker& broker, Start start);

 private:
  void serve(broker::Position position);
  [[nodiscard]] Result<const broker::ChannelDefinition*> channel_for(const broker::Entry& trigger) const;

  broker::Broker& broker_;
  const Start start_;
  broker::Consumer consumer_;
};

}  // namespace psgate::gateway::network
