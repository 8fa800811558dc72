// A sound command in the usual shape of its dialect, read straight from its bytes. See plain_reader.hpp.
#pragma once

#include "codec/pubsub/command_message.hpp"

namespace psgate::codec {

// Fills a blank `decoded` as decode_command() would. If it declines, `decoded` may be partly filled.
[[nodiscard]] bool read_plain_command(const Payload& message, CommandMessage& decoded);

}  // namespace psgate::codec
