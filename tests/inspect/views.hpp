#pragma once

#include <sstream>

#include "codec/inspect/json.hpp"
#include "codec/inspect/text_view.hpp"
#include "tests/codec/wire.hpp"

namespace psgate::codec::inspect {

inline std::string text_of(const Inspection& inspection, TextOptions options = {}) {
  return to_text(inspection, "test", options);
}
inline std::string json_of(const Inspection& inspection) { return to_json(inspection, "test", 1); }

// The bytes, or why there are none.
inline std::string composed(const std::string& json) {
  std::istringstream input(json);
  Bytes bytes;
  const Status status = compose(input, [&](const DumpedMessage& message) { bytes += message.md_bytes + message.data; });
  return status ? bytes : status.error().detail;
}

}  // namespace psgate::codec::inspect
