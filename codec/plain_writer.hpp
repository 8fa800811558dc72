// Putting an MQRFH or MQRFH2 in front of a message in one piece, where the header's own fields need no conversion.
// These give the bytes that prepend() would, or decline and leave the message as it was.
#pragma once

#include "codec/rfh.hpp"

namespace psgate::codec {

// The string is already in the code page, and lacks only its padding.
[[nodiscard]] bool prepend_plain_rfh(ByteView name_value_string, Coding coding, Spliced& message);
[[nodiscard]] bool prepend_plain_rfh2(std::span<const FolderText> folders, Coding coding, Spliced& message);

}  // namespace psgate::codec
