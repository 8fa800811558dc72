// How the binary targets read an input. Any bytes mean something, and the corpora depend on these layouts.
#pragma once

#include <vector>

#include "codec/md.hpp"

namespace psgate::fuzz {

[[nodiscard]] inline codec::ByteView view_of(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

[[nodiscard]] codec::Coding coding_from(char selector);
[[nodiscard]] char selector_of(codec::Coding coding);

struct MessageInput {
  codec::Payload message;
  codec::Coding reader_coding;
};

// A byte for the message's coding, one for the reader's, the Format in 8 characters unless it is given, the message.
[[nodiscard]] std::optional<MessageInput> read_message(codec::ByteView input, std::optional<std::string_view> format);

// One event of a conversation: a byte each for the action, the flags and the argument, then a big-endian length in four
// bytes, and so much data.
struct Step {
  enum class Action : std::uint8_t {
    connect,  // Afresh, up to MQCONN, in the coding that the argument picks.
    call,     // The argument is a segment type, and the data its body, which is split into segments as need be.
    bytes,    // Sent as they are, in pieces of the argument's size unless that is 0.
    advance,  // The clock, by the square of the argument in tenths of a second.
    disconnect,
    crash,
  };
  // The second connection, and what does not happen before the next step.
  static constexpr std::uint8_t second = 0x1, no_sync = 0x2, no_read = 0x4;
  // For a connect: at the V7 level and shared. For a call: in conversation 3; and asking for an answer.
  static constexpr std::uint8_t shared = 0x8, other_conversation = 0x10, confirm = 0x20;
  static constexpr std::size_t length_offset = 3, header_size = 7;

  Action action{};
  std::uint8_t flags = 0, argument = 0;
  codec::ByteView data;

  [[nodiscard]] std::size_t connection() const { return flags & second; }
};

[[nodiscard]] std::vector<Step> read_steps(codec::ByteView input);
[[nodiscard]] codec::Bytes write_step(const Step& step);

// A mark, a letter for the kind, and data up to the next mark. With no length to repair, any edit leaves it whole.
struct Part {
  static constexpr std::string_view mark = "\n@";

  char kind = 0;
  codec::ByteView data;

  // The data as a decimal number, or else 0.
  [[nodiscard]] std::int64_t number() const;
  // The data as an MQMD, big-endian and in UTF-8, and what follows that.
  [[nodiscard]] std::optional<std::pair<codec::Md, codec::ByteView>> message() const;
};

[[nodiscard]] std::vector<Part> read_parts(codec::ByteView input);

// Capitals act. The others set what the next actions use, and stay set.
enum class NatsPart : char {
  // Of a record or a plain message. A message sets the descriptor, the envelope and the data.
  message = 'm',
  descriptor = 'd',
  topic = 't',  // Adds one. Each action that uses the topics clears them.
  kind = 'k',
  flags = 'f',  // 1 retains, 2 suppresses the reply address, 4 is for another gateway; 8, 16 and 32 ask for reports.
  stream = 's',
  user = 'u',
  priority = 'p',
  persistence = 'q',
  expires = 'e',
  level = 'l',
  header = 'h',  // Adds NAME:VALUE.
  // Of a batch or a member.
  origin = 'o',
  sequence = 'n',
  attempt = 'a',
  parent = 'g',
  cluster = 'c',
  damage = 'x',  // Two bytes: where to change the next thing that is packed, and to what.

  record = 'R',      // Adds the record to the pieces that wait, cut to that size unless it is 0.
  lose_piece = 'L',  // The waiting one with that number.
  batch = 'B',       // Offers so many of them, or all for 0.
  raw_batch = 'W',
  plain = 'P',  // On that subject.
  member = 'M',
  raw_member = 'V',
  advance = 'T',  // In tenths of a second.
  crash = 'C',
};

enum class ChannelPart : char {
  // These begin a connection, in place of the last. The first three then make a sound handshake, as another queue
  // manager or, if the data is 1, as psgate.
  to_receiver = 'R',
  to_server = 'Q',
  from_sender = 'S',
  bare = 'N',  // The peer calls; or, if the data is 1, is called.

  bytes = 'b',
  segment = 's',  // A byte each for its type and its flags, and its body.
  piece = 'p',    // A byte each for the flags and the sequence number, and what follows a sound MSH.
  luwid = 'l',    // Of the segments that follow. With no data, the last that the gateway sent.

  transmit = 'X',  // An application puts this message, as it is, on the transmission queue.
  command = 'M',   // The one with that number, of STOP, START, RESET and RESOLVE CHANNEL.
  advance = 'T',   // In tenths of a second.
  crash = 'C',
};

enum class LinkPart : char {
  // What the peer will send.
  bytes = 'b',
  segment = 's',  // Its type in a byte, and its body.
  message = 'm',  // As the reply to a get.
  reason = 'r',   // As the reply to a put.

  connect = 'N',   // By reading the peer's handshake. Without this, a sound one is supplied.
  receive = 'R',   // Gets a batch for the inbound queue with that number, stages it, and delivers what is staged.
  transmit = 'X',  // An application puts this message on the transmission queue.
  send = 'S',      // Sends a batch, and rejects what the peer does not take.
  advance = 'T',   // In tenths of a second.
  crash = 'C',
};

}  // namespace psgate::fuzz
