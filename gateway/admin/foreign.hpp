// What a script from a real queue manager holds that means nothing here. It is reported and ignored, unless it would
// have kept somebody out: then it is an error, unless it is one of IBM's defaults or the caller says to ignore it.
#pragma once

#include "gateway/admin/request.hpp"

namespace psgate::gateway::admin {

// Nothing unless it is a command that MQ has and psgate lacks.
[[nodiscard]] std::optional<Result<Reply>> skip_foreign_command(const Request& request);
// For a command that psgate has. Nothing unless it is about a sort of object that psgate lacks.
[[nodiscard]] std::optional<Reply> skip_foreign_object(const Request& request);

// Removes the terms that mean nothing here, and gives the findings that say so. Those of a DISPLAY are left to
// narrow().
[[nodiscard]] Result<std::vector<Finding>> drop_foreign_terms(Request& request);
[[nodiscard]] std::string note_of_ignoring(const std::vector<std::string>& terms);

}  // namespace psgate::gateway::admin
