// An inspection as a tree of lines, each of which knows its bytes.
#pragma once

#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {

struct OutlineLine {
  std::string name, value;
  std::optional<Span> place;  // Nothing for what is not in the data.
  std::size_t depth = 0;
  std::string type;
};

struct OutlineSection {
  std::string heading;
  std::vector<OutlineLine> lines;
};

// The parts, the properties that the dump lists apart, and the MQMD.
[[nodiscard]] std::vector<OutlineSection> outline_of(const Inspection& inspection);
// One for each byte of the data, in the code page of its part.
[[nodiscard]] std::string characters_of(const Inspection& inspection);

}  // namespace psgate::codec::inspect
