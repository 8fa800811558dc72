// An application that expects its calls to succeed, and that can part a call from its reply: to have many calls under
// way on one thread, or to leave one unfinished.
#pragma once

#include <limits>

#include "codec/pubsub/command.hpp"
#include "tests/peers/socket.hpp"
#include "tests/support/mq_constants.hpp"

namespace psgate::tests {

namespace wire = codec::channel;
using gateway::client::Answer;
using gateway::client::Connection;
using gateway::client::Queue;

template <class T>
T must(codec::Result<T> result) {
  if (!result) throw std::runtime_error(describe(result.error()));
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

inline constexpr const char* default_stream = "SYSTEM.BROKER.DEFAULT.STREAM";
inline constexpr std::int32_t input_and_output = wire::open_options::input_shared | wire::open_options::output;

// Long enough for a busy machine, and over before the socket's own patience is.
[[nodiscard]] inline wire::Gmo waiting(std::int32_t options = 0) {
  return {.options = options | wire::get_options::wait, .wait_interval_ms = 50'000};
}

// A call as the bytes that carry it. The type says what its reply holds.
template <class Call>
struct Request {
  Request(wire::Handle handle, const Call& call, codec::ByteView data = {}) {
    constexpr std::size_t segment_size = 32748;
    const codec::Coding coding;
    const codec::Bytes header = must(codec::write(wire::ApiHeader{.handle = handle}, coding));
    wire::write_segments(bytes, {.type = Call::type}, {header, must(codec::write(call, coding)), data}, segment_size);
  }

  codec::Bytes bytes;
};

[[nodiscard]] Request<wire::PutCall> put_request(const Queue& queue, const codec::Md& md, codec::ByteView data,
                                                 std::int32_t options = 0);
[[nodiscard]] Request<wire::GetCall> get_request(const Queue& queue, const wire::Gmo& gmo,
                                                 const codec::Md& wanted = {});
// Puts an RFH2 Publish command on a stream's queue.
[[nodiscard]] Request<wire::PutCall> publish_request(const Queue& stream, const std::string& topic, codec::Md md,
                                                     codec::ByteView body, std::int32_t options = 0);

// It is durable unless the queue is temporary.
struct Subscription {
  std::string topic, queue;
  std::optional<codec::Id> correl_id;
  std::int32_t options = 0;
};

class Client {
 public:
  [[nodiscard]] static codec::Result<Client> connect(std::uint16_t port,
                                                     Socket::Buffers buffers = Socket::Buffers::usual);

  // For calls that may fail. No reply may be outstanding.
  Connection* operator->() { return connection_.get(); }
  Connection& operator*() { return *connection_; }
  [[nodiscard]] Socket& socket() { return *socket_; }

  [[nodiscard]] Queue open(const std::string& queue, std::int32_t options = input_and_output);
  // Made when it is first needed.
  [[nodiscard]] const Queue& temporary_queue();
  [[nodiscard]] std::size_t depth_of(const std::string& queue);
  void subscribe(const Subscription& subscription) { command(codec::Verb::reg_sub, subscription); }
  void unsubscribe(const Subscription& subscription) { command(codec::Verb::dereg_sub, subscription); }

  template <class Call>
  void send(const Request<Call>& request) {
    must(socket_->send(request.bytes));
  }
  // The reply to the oldest request sent, whatever its completion code.
  template <class Call>
  [[nodiscard]] Answer<Call> answer() {
    const wire::Reassembler::Whole reply = next_reply(Call::type);
    codec::Reader reader(reply.body, reply.header.coding);
    return {must(codec::read<wire::ApiHeader>(reader)), must(codec::read<Call>(reader)), codec::Bytes(reader.rest())};
  }
  template <class Call>
  Answer<Call> success() {
    Answer<Call> reply = answer<Call>();
    if (reply.failed()) throw std::runtime_error("a call failed with " + describe(reply.reason()));
    return reply;
  }
  template <class Call>
  Answer<Call> run(const Request<Call>& request) {
    send(request);
    return success<Call>();
  }

 private:
  Client(Socket& socket, std::unique_ptr<Connection> connection)
      : socket_(&socket), connection_(std::move(connection)) {}

  void command(codec::Verb verb, const Subscription& subscription);
  [[nodiscard]] wire::Reassembler::Whole next_reply(wire::SegmentType call);

  Socket* socket_;  // The connection owns it.
  std::unique_ptr<Connection> connection_;
  std::optional<Queue> temporary_queue_;
  codec::Bytes input_;
  std::size_t input_used_ = 0;
};

}  // namespace psgate::tests
