// What gateways send each other. The `fields` lists are the wire format, with those of broker/message.hpp.
#pragma once

#include "broker/message.hpp"

namespace psgate::gateway::nats {

struct Record {
  struct Topic {
    std::string string;
    std::vector<std::string> gateways;  // The sender decides whom it is for, so that nobody has to pass it on.

    static void fields(auto& self, auto& io) { io(self.string, self.gateways); }
  };

  broker::Sharing kind{};
  std::vector<Topic> topics;
  std::string stream;
  bool retain = false, suppress_reply_to = false;
  broker::Envelope envelope;
  std::string user;
  std::int32_t pub_level = broker::highest_level;
  std::string descriptor, data;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.topics, self.stream, self.retain, self.suppress_reply_to, self.envelope, self.user,
       self.pub_level, self.descriptor, self.data);
  }
};

// A packed record, or a part of one that is too long for NATS.
struct Piece {
  std::uint64_t sequence = 0;  // Rises with each record of its origin.
  std::uint64_t attempt = 0;   // Rises each time that the sender starts on a long record.
  std::uint64_t offset = 0, whole_size = 0;
  std::string bytes;

  static void fields(auto& self, auto& io) {
    io(self.sequence, self.attempt, self.offset, self.whole_size, self.bytes);
  }
};

// One NATS message.
struct Batch {
  static constexpr std::int32_t current_version = 1;

  std::int32_t version = current_version;
  std::string origin;
  std::vector<Piece> pieces;

  static void fields(auto& self, auto& io) { io(self.version, self.origin, self.pieces); }
};

}  // namespace psgate::gateway::nats
