// What web pages and word processors do to text: tags, entities, special blanks and curly quotes.
#pragma once

#include <string>
#include <string_view>

namespace psgate::codec::dump {

[[nodiscard]] bool has_web_markup(std::string_view text);
[[nodiscard]] bool ends_with_line_break_tag(std::string_view line);
// Tags that HTML does not have are kept, and so are curly quotes, which may be a message's own.
[[nodiscard]] std::string without_web_markup(std::string_view text);
[[nodiscard]] std::string with_plain_blanks(std::string_view text);

// The size of the quote, straight or curly, with which the text starts; 0 if there is none.
[[nodiscard]] std::size_t size_of_quote(std::string_view text);

}  // namespace psgate::codec::dump
