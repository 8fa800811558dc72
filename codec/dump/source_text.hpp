// What strings and arrays share: each may start anywhere in a line of a log or a program, and run over many lines.
#pragma once

#include "codec/dump/layout.hpp"

namespace psgate::codec::dump {

// How far into a line a value may start, and how much of the value is tried to tell what it is.
inline constexpr std::size_t longest_preamble = 1024, trial_size = 256;

// Says where in the text's first line a value starts.
using FindValue = std::optional<std::size_t> (*)(std::string_view text);
using ReadValue = void (*)(Input& input, Draft& draft);

// What stands between the parts of a string, without the comments of various languages.
std::string take_glue(std::string_view& text, std::string_view characters);

[[nodiscard]] Draft try_value(std::string_view text, ReadValue read);
[[nodiscard]] std::optional<std::size_t> find_first_value(std::string_view head, FindValue find, ReadValue read);
// Reads each value as a message, and passes over the text between them.
void read_values(Input& input, Sink& sink, FindValue find, ReadValue read);

template <FindValue Find, ReadValue Read>
[[nodiscard]] constexpr Layout layout_of_values() {
  return {[](std::string_view head) { return find_first_value(head, Find, Read); },
          [](Input& input, Sink& sink) { read_values(input, sink, Find, Read); }};
}

// The part of the first line in which a value may start, and the size of its margin.
[[nodiscard]] inline std::pair<std::string_view, std::size_t> preamble_of(std::string_view text) {
  text = text.substr(0, longest_preamble);
  text = text.substr(0, text.find('\n'));
  return {text, text.size() - without_margin(text).size()};
}

}  // namespace psgate::codec::dump
