// A message as one JSON object, and back. docs/inspecting.md describes the object.
#pragma once

#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {

// One line, with no newline and no control character.
[[nodiscard]] std::string to_json(const Inspection& inspection, std::string_view file, std::size_t number);

// Reads JSON objects, each on one line or spread over several, and calls `visit` with each one's message.
[[nodiscard]] Status compose(std::istream& input, const std::function<void(DumpedMessage)>& visit);

}  // namespace psgate::codec::inspect
