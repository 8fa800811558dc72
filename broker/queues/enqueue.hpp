// Behind the gate: an entry that has been accepted, or a subscriber's copy of one, onto its queue.
#pragma once

#include "broker/queues/routing.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

// If the queue's attributes allow. On the way to another queue manager, it gains an MQXQH.
[[nodiscard]] Status enqueue(UnitOfWork& unit, const Route& route, Entry entry);

// The first half of that: it makes the entry what the queue would hold, if the queue would take it at any depth.
[[nodiscard]] Status fit_to_route(Core& core, const Route& route, Entry& entry);

// Whether the queue takes such an entry at all, and whether it has room for one more.
[[nodiscard]] Status check_queue_takes(const Core& core, const Queue& queue, const Entry& entry);
[[nodiscard]] Status check_depth(const Queue& queue);

}  // namespace psgate::broker
