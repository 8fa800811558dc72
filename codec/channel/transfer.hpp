// The bodies of the segments of a message channel. docs/message-channels.md says what is known of them, and how.
#pragma once

#include "codec/channel/handshake.hpp"

namespace psgate::codec::channel {

// Starts each piece of a message. The first piece goes on with the MQXQH.
struct Msh {
  static constexpr std::string_view name = "MSH";
  static constexpr Reason reason = Reason::received_data_error;
  static constexpr std::size_t size = 20;

  std::int32_t sequence = 0;
  std::uint32_t piece_length = 0;
  std::uint32_t piece_number = 0;    // A guess, so it is written and never heeded.
  std::uint32_t message_length = 0;  // With the MQXQH.

  static void fields(auto& self, auto& io) {
    io.eye_catcher("MSH ");
    io.integer("SeqNum", self.sequence);
    io.integer("BufLength", self.piece_length);
    io.integer("PieceNumber", self.piece_number);
    io.integer("MsgLength", self.message_length);
  }
};

inline constexpr std::size_t xqh_size = 428;

// The body of RESET, and of RESYNC as psgate writes it.
struct Numbering {
  static constexpr std::string_view name = "RESET";
  static constexpr Reason reason = Reason::received_data_error;

  std::int32_t length = 8, sequence = 0;

  static void fields(auto& self, auto& io) {
    io.integer("Length", self.length);
    io.integer("SeqNum", self.sequence);
  }
};

// The body of a STATUS that has one.
struct Verdict {
  static constexpr std::string_view name = "STATUS";
  static constexpr Reason reason = Reason::received_data_error;

  StatusCode code = StatusCode::none;
  std::int32_t value = 0;  // With a sequence error, the number that was expected.
  std::int32_t length = 12;

  static void fields(auto& self, auto& io) {
    io.integer("Length", self.length);
    io.integer("Code", self.code);
    if (io.has(4)) io.integer("Value", self.value);
  }
};

struct Ping {
  static constexpr std::string_view name = "PING";
  static constexpr Reason reason = Reason::received_data_error;
  static constexpr std::size_t fixed_size = 4;

  Bytes data;

  static void fields(auto& self, auto& io) {
    io.struc_length(fixed_size);
    io.tail("Data", self.data);
  }
};

}  // namespace psgate::codec::channel
