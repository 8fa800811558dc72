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

// The broker has no place for the field or the offset but in the text.
[[nodiscard]] inline broker::Refusal refusal_of(const Error& error) {
  const std::string place = error.field.empty() ? ""
                            : error.offset      ? fmt::format("{} at byte {}: ", error.field, *error.offset)
                                                : error.field + ": ";
  return {static_cast<broker::Reason>(error.reason), place + error.detail};
}

template <class T>
[[nodiscard]] Result<T> lift(broker::Result<T> result) {
  return std::move(result).map_error(error_of);
}

[[nodiscard]] constexpr bool is(Reason reason, broker::Reason other) { return reason == static_cast<Reason>(other); }

}  // namespace psgate::gateway
