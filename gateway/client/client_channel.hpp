// The client's end of a channel, with no socket: one MQI call at a time, completed by callback.
#pragma once

#include <deque>
#include <functional>
#include <variant>

#include "codec/channel/compression.hpp"
#include "codec/channel/handshake.hpp"
#include "codec/channel/sharing.hpp"

namespace psgate::gateway::client {

namespace wire = codec::channel;
using codec::fail;
using codec::Reason;
using codec::Result;
using codec::Status;

enum class Level {
  v6,
  v7,
  shared,  // V7, with gets by request(). It has one conversation all the same.
};

struct Options {
  std::string channel = "SYSTEM.DEF.SVRCONN";
  std::string q_mgr;  // Empty for whichever answers.
  std::string user, password, appl_name = "psgate";
  codec::Coding coding;
  Level level = Level::v6;
  wire::Compression compression = wire::Compression::none;  // If the channel allows it.
};

// A call that the queue manager answered, whatever its completion code.
template <class Call>
struct Answer {
  wire::ApiHeader header;
  Call call;
  codec::Bytes data;

  [[nodiscard]] codec::Reason reason() const { return header.reason_code; }
  [[nodiscard]] bool failed() const { return header.completion == codec::Completion::failed; }
};

class ClientChannel {
 public:
  explicit ClientChannel(Options options) : options_(std::move(options)) {}

  // Negotiates, and says who the user is. MQCONN is then the first call.
  void start(std::function<void(Status)> done);

  // `done` fails only if the channel does.
  template <class Call>
  void call(wire::Handle handle, const Call& call, codec::ByteView data,
            std::function<void(Result<Answer<Call>>)> done) {
    auto structures = codec::write(call, options_.coding);
    if (!structures) return done(tl::make_unexpected(std::move(structures.error())));
    std::uint32_t buffer_length = 0;
    if constexpr (Call::type == wire::SegmentType::get) buffer_length = static_cast<std::uint32_t>(call.length);
    exchange(Call::type, {.reply_length = buffer_length, .handle = handle}, *structures, data,
             [done = std::move(done)](Result<codec::Reader> reader) {
               done(reader.and_then([](codec::Reader& reply) -> Result<Answer<Call>> {
                 PSGATE_TRY(const auto header, codec::read<wire::ApiHeader>(reply));
                 PSGATE_TRY(Call answered, codec::read<Call>(reply));
                 return Answer<Call>{header, std::move(answered), codec::Bytes(reply.rest())};
               }));
             });
  }

  using Completion = std::function<void(Result<codec::Reader>)>;
  // For a call that has no API header, as XA's have none.
  void exchange(wire::SegmentType type, codec::ByteView body, Completion done);

  // A put that asks for no reply.
  [[nodiscard]] Status post(wire::Handle handle, const wire::PutCall& call, codec::ByteView data);

  // On a shared channel. What the server then sends is kept in `arrivals`.
  [[nodiscard]] Status request(const wire::RequestMessages& request);
  [[nodiscard]] Status notify(const wire::Notification& notification, bool wants_answer = false);
  struct Delivery {
    wire::AsyncMessage message;
    codec::Bytes data;
  };
  std::deque<std::variant<Delivery, wire::Notification>> arrivals;

  void receive(codec::ByteView bytes);
  // The connection is gone: the call in progress fails, and so does any later one.
  void break_off(const codec::Error& cause);
  [[nodiscard]] codec::Bytes take_output() { return std::exchange(output_, {}); }
  [[nodiscard]] Status status() const { return broken_ ? Status(tl::make_unexpected(*broken_)) : Status(); }
  [[nodiscard]] bool is_v7() const { return wire::is_v7(agreed_.fap_level); }
  [[nodiscard]] const codec::Coding& coding() const { return options_.coding; }
  [[nodiscard]] std::int32_t max_message_length() const { return agreed_.max_message_size; }
  // The server's name for itself.
  [[nodiscard]] const std::string& q_mgr() const { return agreed_.q_mgr; }
  // Its QMID. One of V6 gives none.
  [[nodiscard]] const std::string& q_mgr_id() const { return agreed_.q_mgr_id; }

 private:
  void exchange(wire::SegmentType type, wire::ApiHeader header, codec::ByteView structures, codec::ByteView data,
                Completion done);
  void send_call(wire::SegmentType type, wire::ApiHeader header, codec::ByteView structures, codec::ByteView data);
  [[nodiscard]] wire::Compression compression() const { return wire::Compression{agreed_.data_compression.front()}; }
  [[nodiscard]] Status process();
  [[nodiscard]] Status on_arrival(const wire::Segment& segment);
  [[nodiscard]] Status on_initial_data(const wire::Segment& segment);
  [[nodiscard]] Status send_credentials();
  [[nodiscard]] Status on_status(const wire::Segment& segment);
  [[nodiscard]] Status send(wire::SegmentType type, std::uint8_t flags, const auto& structure);

  Options options_;
  wire::InitialData agreed_;
  int negotiation_rounds_ = 0;
  codec::Bytes input_, output_;
  wire::Addressee addressee_;
  wire::Reassembler reassembler_;
  Delivery arriving_;
  Completion pending_;
  std::optional<codec::Error> broken_;
};

}  // namespace psgate::gateway::client
