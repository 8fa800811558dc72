// The MQI as blocking calls, for programs that do one thing at a time.
#pragma once

#include <chrono>
#include <memory>
#include <stop_token>

#include "codec/channel/subscribe.hpp"
#include "gateway/client/client_channel.hpp"
#include "gateway/runtime/endpoint.hpp"
#include "gateway/runtime/tls.hpp"

namespace psgate::gateway::client {

class Transport {
 public:
  virtual ~Transport() = default;
  [[nodiscard]] virtual Status send(codec::ByteView bytes) = 0;
  // Waits for at least one byte. The view lasts until the next call.
  [[nodiscard]] virtual Result<codec::ByteView> receive() = 0;
};

struct Patience {
  std::chrono::seconds first{10};                        // To connect, and for the first answer.
  std::chrono::seconds later = std::chrono::years(100);  // For any other read or write.
  std::stop_token stop;                                  // Ends any wait, from another thread.
};

[[nodiscard]] Result<std::unique_ptr<Transport>> connect_tcp(const Endpoint& endpoint, const Patience& patience = {});
// Shakes hands with a server whose certificate must be for that host.
[[nodiscard]] Result<std::unique_ptr<Transport>> add_tls(std::unique_ptr<Transport> plain, const tls::Files& files,
                                                         const std::string& host);

struct Message {
  codec::Md md;
  codec::Bytes data;
  Reason warning = Reason::none;

  [[nodiscard]] codec::Payload payload() const { return {md.next, data}; }
};

struct Queue {
  wire::Handle handle = 0;
  std::string name;  // Of the new queue, if a model was opened.
};

struct Subscription {
  wire::Handle handle = 0;
  Queue queue;
  wire::Sd sd;  // As the queue manager completed it.
};

// A call that fails gives its reason code as an Error.
class Connection {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Connection>> open(std::unique_ptr<Transport> transport, Options options);

  [[nodiscard]] Result<Queue> open_queue(const wire::Od& od, std::int32_t options);
  // These two need Level::v7.
  [[nodiscard]] Result<Queue> open_topic(const std::string& topic);
  [[nodiscard]] Result<Subscription> subscribe(const wire::Sd& sd, const Queue& provided = {});
  [[nodiscard]] Status close(const Queue& queue, std::int32_t options = 0);
  // These return the MQMD as the queue manager completed it.
  [[nodiscard]] Result<codec::Md> put(const Queue& queue, const codec::Md& md, codec::ByteView data,
                                      std::int32_t options = 0);
  [[nodiscard]] Result<codec::Md> put1(const std::string& queue, const codec::Md& md, codec::ByteView data,
                                       std::int32_t options = 0);
  [[nodiscard]] Result<codec::Md> put1(const wire::Od& od, const codec::Md& md, codec::ByteView data,
                                       std::int32_t options);
  // Only the message's own bytes travel, so the largest buffer costs nothing.
  [[nodiscard]] Result<Message> get(const Queue& queue, const wire::Gmo& gmo, const codec::Md& wanted = {},
                                    std::int32_t buffer_length = INT32_MAX);
  [[nodiscard]] Status commit() {
    return succeed("MQCMIT", 0, wire::CommitCall()).map([](const auto&) {});
  }
  [[nodiscard]] Status back_out() {
    return succeed("MQBACK", 0, wire::BackOutCall()).map([](const auto&) {});
  }
  [[nodiscard]] Status disconnect() {
    return succeed("MQDISC", 0, wire::DisconnectCall()).map([](const auto&) {});
  }

  // Any call, with its answer whatever the completion code.
  template <class Call>
  [[nodiscard]] Result<Answer<Call>> call(wire::Handle handle, const Call& call, codec::ByteView data = {}) {
    std::optional<Result<Answer<Call>>> answer;
    channel_.call<Call>(handle, call, data, [&](Result<Answer<Call>> result) { answer = std::move(result); });
    pump([&] { return answer.has_value(); });
    return std::move(*answer);
  }

  // For a caller that starts calls on the channel itself: moves bytes until the condition holds or the channel breaks.
  void pump(const std::function<bool()>& done);
  [[nodiscard]] ClientChannel& channel() { return channel_; }

 private:
  Connection(std::unique_ptr<Transport> transport, Options options)
      : transport_(std::move(transport)), channel_(std::move(options)) {}

  template <class Call>
  [[nodiscard]] Result<Answer<Call>> succeed(std::string_view what, wire::Handle handle, const Call& request,
                                             codec::ByteView data = {}) {
    auto answer = call(handle, request, data);
    if (answer && answer->failed()) return fail(answer->reason(), "{} failed", what);
    return answer;
  }

  std::unique_ptr<Transport> transport_;
  ClientChannel channel_;
};

}  // namespace psgate::gateway::client
