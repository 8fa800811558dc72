// The program's one error type, by names that every layer shares. Not installed.
#pragma once

#include "codec/error.hpp"

namespace psgate {

using codec::Error;
using codec::fail;
using codec::Reason;
using codec::Result;
using codec::Status;

// Passes a failure on as that of another type.
template <class T>
[[nodiscard]] tl::unexpected<Error> failure_of(const Result<T>& failed) {
  return tl::make_unexpected(failed.error());
}

}  // namespace psgate
