// The application that misbehaves. What the gateway refuses comes back as an Error.
#pragma once

#include <atomic>

#include "codec/pubsub/command_message.hpp"
#include "tests/peers/client.hpp"
#include "tests/support/repeated.hpp"

namespace psgate::bench::hostile {

namespace wire = codec::channel;
using codec::Bytes;
using codec::Reason;
using codec::Result;
using codec::Status;
using tests::must;
using tests::Queue;

inline constexpr std::size_t kibibyte = 1024, mebibyte = 1024 * kibibyte;

struct Message {
  codec::Md md{.persistence = mqper_not_persistent};
  Bytes data;
};

[[nodiscard]] Message encoded(codec::CommandMessage command);
// An MQRFH2 with these folders, and no body.
[[nodiscard]] Message with_folders(const std::vector<std::string>& folders);
using tests::repeated;
// The pattern so many times, each with its number in place of {0}.
[[nodiscard]] std::vector<std::string> numbered(std::string_view pattern, std::size_t count);
[[nodiscard]] std::string joined(const std::vector<std::string>& parts, std::string_view separator = "");

[[nodiscard]] Status status_of(const auto& result) { return result ? Status() : tl::make_unexpected(result.error()); }

class Caller {
 public:
  // It adds what it sends to `sent`, but for gets: a long answer must not raise its own allowance.
  [[nodiscard]] static Result<Caller> connect(std::uint16_t port, std::atomic<std::size_t>& sent,
                                              tests::Socket::Buffers buffers);

  tests::Connection* operator->() { return connection_.get(); }
  [[nodiscard]] tests::Socket& socket() { return *socket_; }

  [[nodiscard]] Result<Queue> open(const std::string& queue, std::int32_t options = tests::input_and_output,
                                   const std::string& selector = "");
  [[nodiscard]] Status put(const std::string& queue, const Message& message);
  // Puts so many without waiting for each.
  [[nodiscard]] Status fill(const Queue& queue, std::size_t count, const std::function<Message(std::size_t)>& message);
  [[nodiscard]] Status retain(const std::string& topic, const Message& message, std::int32_t options = 0);
  // Gets so many messages, waiting for each.
  [[nodiscard]] Status drain(const Queue& queue, std::size_t expected, std::int32_t options = 0);

  // These wait for the response.
  [[nodiscard]] Status command(const std::string& queue, Message message);
  [[nodiscard]] Status command(codec::Command command, codec::Dialect dialect = codec::Dialect::rfh2,
                               codec::ByteView body = {});
  [[nodiscard]] Result<gateway::client::Message> exchange(const std::string& queue, Message message);
  // Fails unless it prints at least so many blocks of lines.
  [[nodiscard]] Status mqsc(std::string_view command, std::size_t least_rows = 0);

 private:
  Caller(tests::Socket& socket, std::unique_ptr<tests::Connection> connection)
      : socket_(&socket), connection_(std::move(connection)) {}

  tests::Socket* socket_;  // The connection owns it.
  std::unique_ptr<tests::Connection> connection_;
  std::optional<Queue> replies_;
};

}  // namespace psgate::bench::hostile
