#pragma once

#include "codec/reason.hpp"

namespace psgate::gateway {

// Whether a message that was refused for this reason may be taken if it is merely tried again later.
[[nodiscard]] inline bool is_transient(codec::Reason reason) {
  using enum codec::Reason;
  return reason == publication_failure || reason == q_full || reason == put_inhibited ||
         reason == q_space_not_available;
}

}  // namespace psgate::gateway
