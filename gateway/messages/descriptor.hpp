// An MQMD, to and from the part that the broker acts on and the part that it only carries.
#pragma once

#include "broker/formats.hpp"
#include "codec/md.hpp"

namespace psgate::gateway {

// A field that is out of range stays so, for the gate to refuse.
[[nodiscard]] broker::Draft draft_of(const codec::Md& md, codec::Bytes data, broker::Provenance provenance,
                                     broker::WallTime now);

// What the content itself carries: no ids, persistence or expiry. Nothing if it is not what draft_of() made.
[[nodiscard]] std::optional<codec::Md> carried_descriptor_of(const broker::Content& content);
// The MQMD of the message as it was put, with the entry's own ids, priority, persistence and counts.
[[nodiscard]] codec::Md descriptor_of(const broker::Entry& entry, broker::WallTime now);

// An MQDLH has room only for a reason code, so the words of the log travel with the descriptor. No getter sees them.
void attach_cause(broker::Content& dead_letter, const Error& cause);
// Empty if it has none.
[[nodiscard]] std::string cause_attached_to(const broker::Content& content);

// As much of the name as an MQMD holds.
[[nodiscard]] std::string user_identifier_of(const std::string& user);
[[nodiscard]] codec::PutContext put_context(std::int32_t appl_type, std::string_view appl_name, broker::WallTime time);
// Nothing if its date and time are not digits.
[[nodiscard]] std::optional<broker::WallTime> time_of(const codec::PutContext& put);

// The start of the MQMD for a response or a report: its ids as the original's report options ask, and its priority,
// persistence and identity context.
[[nodiscard]] codec::Md answering(const codec::Md& original, std::int32_t msg_type);

}  // namespace psgate::gateway
