// MQ's own structures in decoded bytes: the best evidence that text was read rightly, and of where a message ends.
#pragma once

#include "codec/dump/draft.hpp"

namespace psgate::codec::dump {

// Whether the bytes start as an MQMD, an MQ header or PCF does.
[[nodiscard]] bool starts_as_mq_structure(ByteView bytes);
// The same, with a version too, so that no number or word passes by chance.
[[nodiscard]] bool surely_starts_as_mq_structure(ByteView bytes);

// Nothing unless the bytes start as an MQMD.
[[nodiscard]] std::optional<Coding> md_coding(ByteView bytes);
// Gives the message the MQMD with which the bytes start, and returns its size; or fails the message.
std::size_t read_md(ByteView bytes, Draft& draft);

enum class Reach { no_structure, inside_headers, end_of_headers, body };
// How much of a message the bytes are.
[[nodiscard]] Reach reach_of(ByteView bytes);

// Tells where a message ends in forms that do not mark it. Each message needs its own.
class MessageEnd {
 public:
  [[nodiscard]] bool lies_between(ByteView so_far, ByteView next);

 private:
  std::size_t headers_met_ = 0;
};

}  // namespace psgate::codec::dump
