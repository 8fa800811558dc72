#pragma once

#include "codec/inspect/inspection.hpp"

namespace psgate::codec::inspect {

struct TextOptions {
  bool hex = false;  // Each field beside its bytes.
  bool colour = false;
};

// For a terminal: no byte of the message can act as a control character.
[[nodiscard]] std::string to_text(const Inspection& inspection, std::string_view title, TextOptions options);

}  // namespace psgate::codec::inspect
