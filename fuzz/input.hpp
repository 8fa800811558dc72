// How the binary targets read an input. Any bytes mean something, and the corpora depend on these layouts.
#pragma once

#include <vector>

#include "codec/label.hpp"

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

}  // namespace psgate::fuzz
