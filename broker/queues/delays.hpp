// Messages whose delivery is delayed wait on one queue. Their CorrelId there is the time at which they are due, as in
// 2027-01-04T08:30:00.000Z, so an operator can read it and the queue's own index sorts them at no further cost.
#pragma once

#include "broker/queues/routing.hpp"
#include "broker/submission.hpp"

namespace psgate::broker {

[[nodiscard]] std::shared_ptr<const Delay> delay_for(const Route& route, const Envelope& envelope,
                                                     const PublishOptions& publishing);

// Behind the gate. The entry's content has its Delay.
[[nodiscard]] Status hold_until(UnitOfWork& unit, Entry entry, WallTime due);
// The same for one that has been taken from there in this unit, and so has its place.
void hold_again(UnitOfWork& unit, Entry entry, WallTime due);

// Sends the message where `held`, which has a Delay, was meant to go.
[[nodiscard]] Submission onward(const Content& held, std::variant<Draft, Entry> message, const Principal& authority);

// Whether it is one of those that wait, and not one that has been sent on.
[[nodiscard]] bool is_held(const Entry& entry);

// Long past, if the entry was not put there by one of those.
[[nodiscard]] WallTime due_time_of(const Entry& entry);

}  // namespace psgate::broker
