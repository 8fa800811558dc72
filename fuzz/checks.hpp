#pragma once

#include "codec/label.hpp"

namespace psgate::fuzz {

// Takes a message through all that the gateway does with a command, and aborts if an invariant breaks. The input's
// first byte picks the message's coding, its second the reader's, and the rest is the message.
void check_command(std::string_view format, codec::ByteView input);

}  // namespace psgate::fuzz
