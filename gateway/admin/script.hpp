// MQSC run in place, for a gateway that is not serving yet.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Runs one statement. `print` gets what runmqsc would print for it, a block of lines at a time, but for a failure.
[[nodiscard]] Status run_statement(Context& gateway, const Caller& caller, std::string_view text,
                                   const std::function<void(std::string_view)>& print);

struct Remark {
  Place place;
  std::string text;
};
struct ScriptReport {
  std::vector<Remark> faults, breaks, notes;
};
// Runs each statement that it can. A script may be run at every start, so an object that DEFINE finds already there is
// left as it is, unless the command says REPLACE.
[[nodiscard]] ScriptReport run_script(Context& gateway, std::string_view script, bool ignore_security = false);

}  // namespace psgate::gateway::admin
