// The segments of MQ's client channel protocol. docs/protocol.md says what is known of it, and how.
#pragma once

#include "codec/label.hpp"

namespace psgate::codec::channel {

enum class SegmentType : std::uint8_t {
  initial_data = 0x01,
  resync = 0x02,
  reset = 0x03,
  message = 0x04,
  status = 0x05,
  ping = 0x07,
  user_id = 0x08,
  heartbeat = 0x09,
  credentials = 0x0A,
  socket_action = 0x0C,
  async_message = 0x0D,
  request_messages = 0x0E,
  notification = 0x0F,
  connect = 0x81,
  disconnect = 0x82,
  open = 0x83,
  close = 0x84,
  get = 0x85,
  put = 0x86,
  put1 = 0x87,
  set = 0x88,
  inquire = 0x89,
  commit = 0x8A,
  back_out = 0x8B,
  spi = 0x8C,
  stat = 0x8D,
  subscribe = 0x8E,
  sub_request = 0x8F,
  xa_start = 0xA1,
  xa_end = 0xA2,
  xa_open = 0xA3,
  xa_close = 0xA4,
  xa_prepare = 0xA5,
  xa_commit = 0xA6,
  xa_rollback = 0xA7,
  xa_forget = 0xA8,
  xa_recover = 0xA9,
  xa_complete = 0xAA,
};

// Whether it is to be answered by a segment of the type that reply_to() gives, be it a call that psgate knows or not.
[[nodiscard]] constexpr bool is_call(SegmentType type) { return (static_cast<std::uint8_t>(type) & 0x90) == 0x80; }
[[nodiscard]] constexpr bool is_xa_call(SegmentType type) { return (static_cast<std::uint8_t>(type) & 0xF0) == 0xA0; }
[[nodiscard]] constexpr SegmentType reply_to(SegmentType call) {
  return static_cast<SegmentType>(static_cast<std::uint8_t>(call) + 0x10);
}

namespace segment_flags {
inline constexpr std::uint8_t none = 0, confirm_request = 0x01, error = 0x02, request_close = 0x04,
                              close_channel = 0x08;
inline constexpr std::uint8_t first = 0x10, last = 0x20, whole = first | last, accepted = 0x40;
inline constexpr std::uint8_t dead_letter_queue_used = 0x80;
}  // namespace segment_flags

// The last says that the segment has a compression header.
namespace compression_flags {
inline constexpr std::uint8_t headers = 0x01, data = 0x02, described = 0x04;
}

inline constexpr std::size_t segment_header_size = 28;

// Whom a segment is for.
struct Addressee {
  enum class Kind : std::uint8_t {
    only_conversation,  // "TSH ": the socket is not shared, or not yet.
    conversation,       // "TSHM".
    socket,             // "TSHC".
  };

  Kind kind = Kind::only_conversation;
  std::uint32_t conversation = 1, request = 0;  // An answer has the request id of its question.

  [[nodiscard]] std::size_t header_size() const { return segment_header_size + (kind == Kind::conversation ? 8 : 0); }
};

// Names a batch of a message channel. All zeros for none.
using Luwid = ByteArray<8>;

struct SegmentHeader {
  SegmentType type{};
  std::uint8_t flags = segment_flags::whole;
  Coding coding;  // Of the protocol's own structures; message data has its MQMD's.
  Addressee to;
  std::uint8_t compression = 0;
  Luwid luwid{};
};

struct Segment {
  SegmentHeader header;
  ByteView body;
  ByteView header_bytes;  // As they came.

  [[nodiscard]] std::size_t size() const { return header.to.header_size() + body.size(); }
};

// The segment at the start of a stream, or nothing if more bytes are needed. It may have to be expanded.
[[nodiscard]] Result<std::optional<Segment>> read_segment(ByteView stream, std::size_t max_size);

// Appends the parts as the body of one segment, or of as many as `max_size` calls for.
void write_segments(Bytes& stream, SegmentHeader header, std::initializer_list<ByteView> parts, std::size_t max_size);

// Joins the segments of a large call or reply.
class Reassembler {
 public:
  struct Whole {
    SegmentHeader header;
    Bytes body;
    std::size_t dropped = 0;  // Bytes past the limit, which were counted but not kept.
  };

  [[nodiscard]] Result<std::optional<Whole>> add(const Segment& segment, std::size_t limit);

 private:
  std::optional<Whole> partial_;
};

}  // namespace psgate::codec::channel
