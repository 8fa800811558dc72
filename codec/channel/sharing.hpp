// What a shared socket adds: conversations that come and go, and gets that do not hold their conversation up.
#pragma once

#include "codec/channel/calls.hpp"

namespace psgate::codec::channel {

struct SocketAction {
  static constexpr std::string_view name = "SOCKET_ACTION";
  static constexpr Reason reason = Reason::connection_broken;
  enum class Kind : std::int32_t { start = 1, end = 2, started = 8 };

  std::uint32_t conversation = 0;
  Kind kind{};

  static void fields(auto& self, auto& io) {
    io.integer("ConvId", self.conversation);
    io.reserved(4);
    io.integer("Type", self.kind);
    io.reserved(8);
  }
};

// The request ids of segments that are not calls: one that wants no answer, and one that does.
inline constexpr std::uint32_t unanswered_request = 1, answered_request = 3;

// Asks for one message, or for a stream of them if the client reads ahead. It takes the place of MQGET, and keeps a
// listener supplied.
struct RequestMessages {
  static constexpr std::string_view name = "REQUEST_MSGS";
  static constexpr Reason reason = Reason::connection_broken;
  static constexpr std::int32_t client_is_idle = 0x01, last_try = 0x02, ends = 0x04, getter_waits = 0x08;
  static constexpr std::int32_t new_selection = 0x10;
  static constexpr std::int32_t reading_ahead = 0x01;  // In the queue's status.

  // Which messages, and in what form. It holds until the next one.
  struct Selection {
    std::uint16_t index = 0, md_version = 2;
    Coding coding;
    std::int32_t msg_seq_number = 0, offset = 0, match_options = 0;
    Id msg_id{}, correl_id{}, group_id{};
    ByteArray<16> msg_token{};
  };

  std::int32_t version = 1;
  Handle handle = 0;
  std::int32_t bytes_consumed = 0;  // Since the last request.
  std::int32_t bytes_wanted = 1, max_length = unlimited, options = 0, wait_interval_ms = 0, queue_status = 0, flags = 0;
  std::uint32_t messages_received = 0;  // In the whole conversation.
  Selection selection;

  [[nodiscard]] bool has(std::int32_t flag) const { return (flags & flag) != 0; }

  static void fields(auto& self, auto& io) {
    io.version(self.version, 1, 1);
    io.integer("Hobj", self.handle);
    io.integer("ReceivedBytes", self.bytes_consumed);
    io.integer("RequestedBytes", self.bytes_wanted);
    io.integer("MaxMsgLength", self.max_length);
    io.integer("GetMsgOptions", self.options);
    io.integer("WaitInterval", self.wait_interval_ms);
    io.integer("QueueStatus", self.queue_status);
    io.integer("RequestFlags", self.flags);
    io.integer("GlobalMessageIndex", self.messages_received);
    if (!self.has(new_selection)) return;
    auto& wanted = self.selection;
    io.integer("SelectionIndex", wanted.index);
    io.integer("MQMDVersion", wanted.md_version);
    io.integer("CodedCharSetId", wanted.coding.ccsid);
    io.integer("Encoding", wanted.coding.encoding);
    io.integer("MsgSeqNumber", wanted.msg_seq_number);
    io.integer("Offset", wanted.offset);
    io.integer("MatchOptions", wanted.match_options);
    if ((wanted.match_options & match_options::msg_id) != 0) io.bytes("MsgId", wanted.msg_id);
    if ((wanted.match_options & match_options::correl_id) != 0) io.bytes("CorrelId", wanted.correl_id);
    if ((wanted.match_options & match_options::group_id) != 0) io.bytes("GroupId", wanted.group_id);
    if ((wanted.match_options & match_options::msg_token) != 0) io.bytes("MsgToken", wanted.msg_token);
  }
};

struct Notification {
  static constexpr std::string_view name = "NOTIFICATION";
  static constexpr Reason reason = Reason::connection_broken;
  static constexpr Handle whole_conversation = -1;
  static constexpr std::int32_t suspended = 0x1, started = 0x2;  // In a connection's state.
  static constexpr std::int32_t listening = 0x10;                // In a consumer's.
  enum class Code : std::int32_t {
    get_inhibited = 1,
    get_allowed = 2,
    connection_state = 3,
    connection_state_reply = 4,
    consumer_state = 5,
    consumer_state_reply = 6,
    transaction_allowed = 8,
    request_done = 11,
    get_failed = 14,
    stream_paused = 16,
  };

  Handle handle = whole_conversation;
  Code code{};
  std::int32_t value = 0;

  static void fields(auto& self, auto& io) {
    std::int32_t version = 1;
    io.version(version, 1, 1);
    io.integer("Hobj", self.handle);
    io.integer("Code", self.code);
    io.integer("Value", self.value);
  }
};

// The answer to a RequestMessages, less its data.
struct AsyncMessage {
  Handle handle = 0;
  std::uint32_t index = 0, index_in_conversation = 0;  // Both count from 1.
  std::uint16_t selection_index = 0;
  Reason warning = Reason::none;
  std::int32_t whole_length = 0;
  ByteArray<16> msg_token{};
  std::string resolved_q_name;
  Md md;
  bool ends_request = true;  // If not, more may follow unasked.
};

// Each segment of a message starts with so many bytes, which say how much data it has.
inline constexpr std::size_t piece_header_size = 24;
[[nodiscard]] std::size_t piece_size(const Segment& segment);

// Appends its segments. Unlike those of a call, each has a header of its own.
// Only the pieces from `first` to before `end` are written. Returns whether there are more.
bool write_async_message(Bytes& stream, SegmentHeader header, const AsyncMessage& message, const Spliced& data,
                         std::size_t max_size, std::size_t first = 0, std::size_t end = SIZE_MAX);

// Appends the segment's data. The first segment of a message also fills in `message`.
[[nodiscard]] Status read_async_message(const Segment& segment, AsyncMessage& message, Bytes& data);

}  // namespace psgate::codec::channel
