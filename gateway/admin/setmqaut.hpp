#pragma once

#include <span>
#include <string>
#include <vector>

#include "codec/error.hpp"

namespace psgate::gateway::admin {

struct AuthorityCommands {
  std::string q_mgr;  // If the arguments name one.
  std::vector<std::string> mqsc;
};

// What setmqaut would do with these arguments, such as -t queue -n APP.** -g apps -all +put. With no authority to add
// or remove they show, as dspmqaut does for one entity and object, and as dmpmqaut does otherwise.
[[nodiscard]] codec::Result<AuthorityCommands> translate_setmqaut(std::span<const std::string> arguments);

}  // namespace psgate::gateway::admin
