// The broker with MQ's message formats and the queued publish/subscribe interface. No sockets, threads or real time.
#pragma once

#include "gateway/admin/command_server.hpp"
#include "gateway/clients.hpp"
#include "gateway/messages/mq_formats.hpp"
#include "gateway/pubsub/command_readers.hpp"

namespace psgate::gateway {

class QueueManager {
 public:
  // Recovers from the store; see Broker::recover(). With no `offload`, slow work is done in place. Throws
  // store::Failure.
  QueueManager(broker::Scheduler& scheduler, broker::store::Store& store, const broker::Storage& storage,
               const std::string& name, const ClientLimits& limits = {}, Offload offload = {});

  [[nodiscard]] broker::Broker& broker() { return broker_; }
  [[nodiscard]] Clients& clients() { return clients_; }

  // Once the applications have gone: ends the reading of commands, and stores what NPMCLASS(HIGH) keeps.
  void stop(broker::Task done);

 private:
  MqFormats formats_{broker_};
  broker::Broker broker_;
  Clients clients_;
  std::optional<CommandReaders> readers_;
  std::optional<admin::CommandServer> command_server_;
};

}  // namespace psgate::gateway
