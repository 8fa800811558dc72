// Performance events: a queue's depth, and how soon it is served.
#pragma once

#include "gateway/events/events.hpp"

namespace psgate::gateway::events {

// Raises what this use calls for, and arms the events that may follow.
void judge_performance(Events& events, const broker::Queue& queue, broker::QueueUse use);

}  // namespace psgate::gateway::events
