// The console's files and the API's description, which the build embeds.
#pragma once

#include <map>
#include <string_view>

namespace psgate::gateway::http {

// By name.
[[nodiscard]] const std::map<std::string_view, std::string_view>& embedded_files();

}  // namespace psgate::gateway::http
