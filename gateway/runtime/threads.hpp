// The two ways in which work passes between the broker's thread and others.
#pragma once

#include "broker/scheduler.hpp"

namespace psgate::gateway {

// Runs a task on the broker's thread. Any thread may call it.
using Post = std::function<void(broker::Task)>;
// Runs `work` on another thread, and then `done` on the broker's.
using Offload = std::function<void(broker::Task work, broker::Task done)>;

}  // namespace psgate::gateway
