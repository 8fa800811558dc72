#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Whether the caller may create (no `before`), change or delete (no `after`) an object. Besides crt, chg or dlt on the
// object itself, the caller needs whatever the object would let it do to others.
[[nodiscard]] Status check_may_change(const Request& request, const broker::Definition* before,
                                      const broker::Definition* after);

}  // namespace psgate::gateway::admin
