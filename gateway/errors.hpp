// The gateway reports every failure as a codec::Error, whichever layer it began in.
#pragma once

#include "broker/refusal.hpp"
#include "codec/error.hpp"

namespace psgate::gateway {

using codec::Error;
using codec::fail;
using codec::Reason;
using codec::Result;
using codec::Status;

[[nodiscard]] inline Error error_of(const broker::Refusal& refusal) {
  return {static_cast<Reason>(refusal.reason), refusal.detail};
}

template <class T>
[[nodiscard]] Result<T> lift(broker::Result<T> result) {
  return std::move(result).map_error(error_of);
}

[[nodiscard]] constexpr bool is(Reason reason, broker::Reason other) { return reason == static_cast<Reason>(other); }

}  // namespace psgate::gateway
