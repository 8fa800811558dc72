// Commands to a queued publish/subscribe broker, with responses and publications on one temporary queue.
#pragma once

#include "codec/pubsub/command_message.hpp"
#include "gateway/migration/source.hpp"

namespace psgate::gateway::migration {

class BrokerClient {
 public:
  [[nodiscard]] static Result<BrokerClient> open(client::Connection& connection);

  // No other queue manager has a queue of this name.
  [[nodiscard]] const std::string& reply_queue() const { return replies_.name; }

  // These wait for the response. The command is sent with the identity context of `md`, if that names a user.
  [[nodiscard]] Status run(const codec::CommandMessage& command, codec::Md md = {}, const Visit& on_publication = {});
  [[nodiscard]] Status run(const std::string& queue, codec::Md md, codec::ByteView data,
                           const Visit& on_publication = {});

  // The retained publications or metatopics that match, as a V6 subscriber gets them.
  [[nodiscard]] Status fetch(const std::string& stream, const std::string& pattern, const Visit& visit);

 private:
  BrokerClient(client::Connection& connection, client::Queue replies)
      : connection_(&connection), replies_(std::move(replies)) {}

  client::Connection* connection_;
  client::Queue replies_;
};

}  // namespace psgate::gateway::migration
