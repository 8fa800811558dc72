// The general code behind three functions that first try a plain reader. It gives the same answer for any input, and
// tests compare the two.
#pragma once

#include "codec/pubsub/command_message.hpp"

namespace psgate::codec {

[[nodiscard]] Status check_headers_in_full(const Payload& message);
[[nodiscard]] Result<std::vector<FolderText>> take_folders_in_full(ByteView message, Payload& rest);
[[nodiscard]] Checked<CommandMessage> decode_command_in_full(const Payload& message);

}  // namespace psgate::codec
