// MQGMO_CONVERT: a whole message to another code page and byte order, field by field.
#pragma once

#include "codec/label.hpp"

namespace psgate::codec {

struct Converted {
  Label label;
  Bytes data;
  // Why the part that could not be converted, and all after it, is as it was. Every label stays truthful.
  std::optional<Error> warning;
};

// Whether the message already is in the target form, judging by its label alone.
[[nodiscard]] bool needs_no_conversion(const Label& label, Coding target);

[[nodiscard]] Converted convert_message(Payload message, Coding target);

// The start of a message that fits a buffer. Text is cut between characters, with its shift bytes paired, and the
// rest of the buffer is zeros.
[[nodiscard]] Bytes cut_message(Payload message, std::size_t buffer_size);

}  // namespace psgate::codec
