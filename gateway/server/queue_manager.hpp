// The broker with all that it takes to serve it: a gateway with no sockets, threads or real time.
#pragma once

#include "gateway/admin/command_server.hpp"
#include "gateway/delay/delayed_delivery.hpp"
#include "gateway/messages/mq_formats.hpp"
#include "gateway/monitoring/resource_topics.hpp"
#include "gateway/monitoring/statistics_writer.hpp"
#include "gateway/mqi/server_connection.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/pubsub/command_readers.hpp"
#include "gateway/server/options.hpp"

namespace psgate::gateway {

class QueueManager {
 public:
  // Recovers from the store; see Broker::recover(). With no `offload`, slow work is done in place. Throws
  // store::Failure.
  QueueManager(broker::Scheduler& scheduler, broker::store::Store& store, const broker::Storage& storage,
               const std::string& name, const ClientLimits& limits = {}, Offload offload = {});

  [[nodiscard]] broker::Broker& broker() { return broker_; }
  [[nodiscard]] events::Events& events() { return events_; }
  [[nodiscard]] Admission& admission() { return admission_; }
  [[nodiscard]] Applications& applications() { return applications_; }
  [[nodiscard]] Channels& channels() { return channels_; }
  [[nodiscard]] network::MessageChannels& message_channels() { return message_channels_; }
  [[nodiscard]] admin::Context& administration() { return administration_; }
  // Until it is stopped.
  [[nodiscard]] monitoring::ResourceTopics& resource_topics() { return *resource_topics_; }

  // Once the applications have gone: ends the reading of commands and of delayed messages, and stores what
  // NPMCLASS(HIGH) keeps.
  void stop(broker::Task done);

 private:
  MqFormats formats_{broker_};
  broker::Broker broker_;
  log::Throttle log_;  // For what callers can cause at will.
  const Offload offload_;
  events::Events events_{broker_};
  Admission admission_;
  Applications applications_;
  ServerConnectionType server_connections_{applications_};
  network::MessageChannels message_channels_;
  Channels channels_;
  CommandCounts command_counts_;
  admin::Context administration_{broker_, applications_, command_counts_, log_};
  std::optional<CommandReaders> readers_;
  std::optional<DelayedDelivery> delayed_delivery_;
  std::optional<monitoring::StatisticsWriter> statistics_writer_;
  std::optional<monitoring::ResourceTopics> resource_topics_;
  std::optional<admin::CommandServer> command_server_;
};

}  // namespace psgate::gateway
