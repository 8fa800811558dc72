// A message in another dialect, PSPROP form, code page or byte order, by the code that the gateway uses.
#pragma once

#include "codec/dump/dump.hpp"
#include "codec/pubsub/publication.hpp"

namespace psgate::codec::inspect {

struct Rewriting {
  std::optional<Dialect> dialect;
  std::optional<PsProp> psprop;  // With COMPAT, the dialect acts as PSFORMAT.
  std::optional<std::int32_t> encoding, ccsid;
  std::optional<std::string> topic;  // For PSPROP, of a message that has no command.
};

struct Rewritten {
  Label label;
  Bytes data;
  std::vector<std::string> losses;  // What could not be carried, or not exactly.
};

// An MQXQH, MQDLH or MQMDE in front stays there.
[[nodiscard]] Result<Rewritten> rewrite(Payload message, const Rewriting& wanted);
// The data with an MQRFH2 for the properties that the dump lists apart from it.
[[nodiscard]] Result<Rewritten> with_listed_properties(const DumpedMessage& message, const Label& label);

}  // namespace psgate::codec::inspect
