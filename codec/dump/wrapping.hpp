// What a log or a web page puts around each line of a dump.
#pragma once

#include "codec/dump/input.hpp"

namespace psgate::codec::dump {

struct Wrapping {
  bool from_web_page = false;
  std::string prefix;  // As one line has it. Other lines may have other numbers in it.
};

// Nothing unless the text is wrapped, and surely holds a dump.
[[nodiscard]] std::optional<Wrapping> find_wrapping(std::string_view head);
// The lines without it. `wrapped` must outlive the result.
[[nodiscard]] Input unwrap(Input& wrapped, const Wrapping& wrapping);

}  // namespace psgate::codec::dump
