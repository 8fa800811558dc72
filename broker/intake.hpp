// The one gate by which every message enters the broker, and what the broker itself sends through it.
#pragma once

#include "broker/submission.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

// Checks the authority, the fields, the size and the room, and then puts or publishes. Returns how many subscribers
// matched, or 1 for a queue. Leaves nothing in the unit if it fails.
[[nodiscard]] Result<std::size_t> accept(UnitOfWork& unit, Submission submission);

// What any entry on a queue must satisfy, and so any that is stored.
[[nodiscard]] Status check_fields(const Envelope& envelope, const Grouping* grouping);

// For a message that must be kept although it fails that. In doubt it is persistent, and never expires.
void mend_fields(Envelope& envelope, Shared<Grouping>& grouping);

// Gives a draft a body that can leave memory, and a MsgId. It is on no queue yet.
[[nodiscard]] Entry entry_of(Core& core, Draft draft);

// Takes any message, however faulty. Fails only if the dead-letter queue does.
[[nodiscard]] Status dead_letter(UnitOfWork& unit, const Entry& entry, const Address& destination, const Error& cause);
// For a report or a trigger message: sends it, or else dead-letters it, or else logs its loss.
void send_or_dead_letter(UnitOfWork& unit, AddressedDraft message, const Principal& authority);
// It goes only where the sender of the original could put it.
void send_report(UnitOfWork& unit, const Entry& about, Report kind);

}  // namespace psgate::broker
