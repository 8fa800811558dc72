// A gateway that is stopped and started on one port, with what a test wants of it.
#pragma once

#include <gmock/gmock.h>

#include "codec/pubsub/command.hpp"
#include "tests/broker/scratch_folder.hpp"
#include "tests/support/gateway_process.hpp"
#include "tests/support/mq_constants.hpp"

namespace psgate::tests {

namespace client = gateway::client;
namespace wire = codec::channel;
using Texts = std::vector<std::string>;

// Throws with the error's text.
template <class T>
T must(codec::Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// From the environment, for the long form of a test.
[[nodiscard]] std::size_t size_from(const char* variable, std::size_t otherwise);
// The output of a shell command that must succeed.
std::string shell(const std::string& command);

class Node {
 public:
  // It has the queue INBOX.
  Node(const std::string& name, std::string_view mqsc, Texts options);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  void start();
  void kill();
  [[nodiscard]] bool is_up() const { return process_.has_value(); }
  [[nodiscard]] GatewayProcess& process() { return *process_; }
  [[nodiscard]] client::Connection& connection();

  // With the text of a refusal, if there is one.
  std::string mqsc(std::string_view command);
  void await(std::string_view command, std::string_view wanted, bool present = true);

  void publish(const std::string& topic, const std::string& text, std::int32_t options = 0);
  // Waits for so many messages. Then, and with 0, takes all that are there.
  Texts take(std::size_t count, const std::string& queue = "INBOX");

  const std::string name;
  const std::uint16_t port = free_port();
  const ScratchFolder folder;

 private:
  Texts arguments_;
  std::optional<GatewayProcess> process_;
  std::unique_ptr<client::Connection> connection_;
};

}  // namespace psgate::tests
