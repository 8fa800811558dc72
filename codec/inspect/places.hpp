// Where the pairs and the elements of a text lie in the bytes that it was decoded from.
#pragma once

#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {

// In order. There are none if the text cannot be traced back to its bytes.
[[nodiscard]] std::vector<Span> places_of_pairs(const Inspection& inspection, const Part& part);
// The same, with each element before its children.
[[nodiscard]] std::vector<Span> places_of_elements(const Inspection& inspection, Span xml, Coding coding);

}  // namespace psgate::codec::inspect
