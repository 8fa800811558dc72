// Bytes that contradict their label.
#pragma once

#include "codec/chain.hpp"
#include "codec/md.hpp"

namespace psgate::codec::inspect {

// Such as "is labelled CCSID 1252, but looks like UTF-8"; nothing if the text may well be what the label says.
[[nodiscard]] std::optional<std::string> contradiction(ByteView text, Coding label);

// A Format that is ASCII in an EBCDIC structure, or the reverse.
struct ForeignFormat {
  Error error;
  std::string meant;
};
[[nodiscard]] std::optional<ForeignFormat> find_foreign_format(ByteView message, const Link& link);
[[nodiscard]] std::optional<ForeignFormat> find_foreign_format_in_md(ByteView md, Coding coding);

}  // namespace psgate::codec::inspect
