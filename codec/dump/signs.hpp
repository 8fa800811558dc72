// Signs of a dump in text that no reader has taken, so that such text is neither dropped nor taken for a message.
#pragma once

#include "codec/dump/scan.hpp"

namespace psgate::codec::dump {

struct Sign {
  std::size_t line;      // Counted from 1.
  std::string obstacle;  // "its rows cannot be read from '...'"
};

// In what would otherwise be a raw message.
[[nodiscard]] std::optional<Sign> find_sign_of_dump(ByteView bytes);
// In text that lies around a dump, where less evidence will do.
[[nodiscard]] std::optional<Sign> find_part_of_dump(std::string_view text);
// The line of something like `body: 4869` or `"payload": "Hi"`.
[[nodiscard]] std::optional<std::size_t> find_labelled_body(std::string_view text);

// The offset of an MQ header in digits, numbers or escapes, or npos.
[[nodiscard]] std::size_t find_spelt_header(std::string_view text);
// Whether the line, coming right after the digits of a message, seems to hold more of them.
[[nodiscard]] bool seems_to_continue_digits(std::string_view line);

}  // namespace psgate::codec::dump
