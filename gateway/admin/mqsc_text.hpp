// Replies as runmqsc prints them.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

enum class Spelling {
  display,  // Bare, and safe for a terminal.
  script,   // Quoted, to be read back.
};

// KEYWORD(value), or the word of a flag.
[[nodiscard]] std::string text_of(const Field& field, Spelling spelling = Spelling::display);

// These give whole lines, with no line break after the last.
[[nodiscard]] std::string text_of(const Row& row, std::string_view heading);
// What comes before the rows, or stands for them if the command lists nothing. May be empty.
[[nodiscard]] std::string preamble_of(const Reply& reply);
[[nodiscard]] std::string text_of(const Error& error);
// What such a text says under its heading; all of it, if it has none.
[[nodiscard]] std::string_view without_heading(std::string_view text);
// The same without runmqsc's heading, in one line.
[[nodiscard]] std::string cause_of(const Error& error);

}  // namespace psgate::gateway::admin
