// Mutations that know where the length fields are. libFuzzer's own leave a length behind when they grow or shrink what
// it measures, so that the parser stops there.
#pragma once

#include "fuzz/input.hpp"

namespace psgate::fuzz {

struct Buffer {
  std::uint8_t* data;
  std::size_t size, room;
};

// Each returns the buffer's new size. `format` is as for read_message().
[[nodiscard]] std::size_t mutate_message(Buffer buffer, unsigned seed, std::optional<std::string_view> format);
[[nodiscard]] std::size_t mutate_conversation(Buffer buffer, unsigned seed);
// The first steps of one conversation, then the last steps of another.
[[nodiscard]] std::size_t splice_conversations(codec::ByteView first, codec::ByteView second, Buffer out,
                                               unsigned seed);

}  // namespace psgate::fuzz
