// The subcommands. Each takes plain options and throws std::runtime_error, naming the cause, if it fails.
#pragma once

#include <filesystem>
#include <vector>

#include "ccsid/settings.hpp"
#include "gateway/client/pubsub_client.hpp"
#include "gateway/log.hpp"

namespace psgate::cli {

template <class T>
T require(codec::Result<T> result) {
  if (!result) throw std::runtime_error(codec::describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

struct ServeOptions {
  std::string q_mgr;
  std::string listen = "127.0.0.1:1414";
  std::filesystem::path data;
  std::vector<std::filesystem::path> mqsc;
  bool allow_anonymous = false;
  std::size_t max_connections = 10'000;
  gateway::log::Level log_level = gateway::log::Level::info;
  ccsid::Settings conversion;
};
void serve(const ServeOptions& options);

struct ConnectOptions {
  std::string connect, channel, q_mgr;  // The first two default to what MQSERVER says.
};
[[nodiscard]] std::unique_ptr<gateway::client::Connection> connect(const ConnectOptions& options,
                                                                   const std::string& appl_name);

struct PubOptions {
  ConnectOptions connection;
  gateway::client::PubSubClient::Settings settings;
  gateway::client::PubSubClient::PublishOptions publishing;
  std::string topic;
  std::optional<std::string> text;
  std::size_t count = 1;
};
void pub(const PubOptions& options);

struct SubOptions {
  ConnectOptions connection;
  gateway::client::PubSubClient::Settings settings;
  std::string topic;
  std::optional<std::size_t> count;
  std::optional<double> timeout_seconds;
  bool show_topic = false;
};
void sub(const SubOptions& options);

void demo();

}  // namespace psgate::cli
