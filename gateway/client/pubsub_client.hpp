// Publish/subscribe from the application's side, as a V6 or a V7 program would do it.
#pragma once

#include "codec/pubsub/command_message.hpp"
#include "gateway/client/connection.hpp"

namespace psgate::gateway::client {

struct Publication {
  std::vector<std::string> topics;
  std::string text;  // The body in UTF-8 if it is text, and otherwise as it came.
  Message message;
  std::optional<codec::Dialect> dialect;
};

// PCF carries the text as a parameter, and the others carry the body.
[[nodiscard]] codec::CommandMessage publish_command(codec::Dialect dialect, const std::string& topic,
                                                    std::string_view text, const codec::Payload& body, bool retain);

// Responses and publications come to a temporary queue, so the subscriptions end with the connection.
class PubSubClient {
 public:
  struct Settings {
    std::optional<codec::Dialect> dialect = codec::Dialect::rfh2;  // Without one, it makes V7's calls.
    std::int32_t ccsid = codec::ccsids::utf8;
    std::optional<std::string> stream;

    [[nodiscard]] Level level() const { return dialect ? Level::v6 : Level::v7; }
  };
  struct PublishOptions {
    bool retain = false, persistent = false;
  };

  [[nodiscard]] static Result<PubSubClient> open(Connection& connection, Settings settings);

  // These wait for the broker's response. A topic to publish is plain; a pattern has the dialect's wildcards.
  [[nodiscard]] Status publish(const std::string& topic, std::string_view text, PublishOptions options);
  [[nodiscard]] Status subscribe(const std::string& pattern);
  // Waits for the next publication; -1 waits for ever.
  [[nodiscard]] Result<Publication> receive(std::int32_t wait_ms);

 private:
  PubSubClient(Connection& connection, Settings settings, Queue queue)
      : connection_(&connection), settings_(std::move(settings)), queue_(std::move(queue)) {}

  [[nodiscard]] Status put(const std::string& topic, const codec::Payload& body, PublishOptions options);
  [[nodiscard]] Status run(codec::CommandMessage message, bool persistent);

  Connection* connection_;
  Settings settings_;
  Queue queue_;
  std::optional<Queue> topic_;  // The last one opened.
};

}  // namespace psgate::gateway::client
