// What a script from a real queue manager holds that means nothing here. It is reported and ignored, unless it would
// have kept somebody out: then it is an error, unless it is one of IBM's defaults or the caller says to ignore it.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Nothing if the command is one for psgate to run.
[[nodiscard]] std::optional<Result<Reply>> skip_foreign_command(const Request& request);

// Removes the terms that mean nothing here, and gives the notes that say so.
[[nodiscard]] Result<std::vector<std::string>> drop_foreign_terms(Request& request);

}  // namespace psgate::gateway::admin
