// Trigger messages, which ask a monitor on the initiation queue to start a program. psgate runs nothing itself.
#pragma once

#include "broker/queues/queue.hpp"

namespace psgate::broker {

void trigger_for_arrival(Core& core, Queue& queue, std::int32_t priority);
// When the last reader leaves or triggering is switched on, and messages are waiting.
void trigger_for_backlog(Core& core, Queue& queue);
// When the first monitor opens an initiation queue.
void trigger_queues_served_by(Core& core, const Queue& initiation_queue);

}  // namespace psgate::broker
