#pragma once

#include "codec/chain.hpp"
#include "codec/result.hpp"

namespace psgate::gateway {

// With a version 1 MQMD, an MQMDE at the start of the data says what version 2 would.
[[nodiscard]] inline Status absorb_extension(codec::Md& md, codec::ByteView& data) {
  if (md.version > 1 || md.next.format != codec::Mde::format) return {};
  PSGATE_TRY(const codec::Link link, codec::read_header(data, 0, md.next));
  md.grouping = std::get<codec::Mde>(link.header).grouping;
  md.next = link.next;
  data.remove_prefix(link.end);
  return {};
}

}  // namespace psgate::gateway
