// The marks that mediations leave on a message: how many it has passed, and why one could not pass it.
#pragma once

#include "broker/message.hpp"
#include "gateway/mediation/message.hpp"

namespace psgate::gateway::mediation {

inline constexpr int most_hops = 10;
inline constexpr Reason looping{2541};  // MQRC_LOOPING_PUBLICATION

// The count is in the MQMD's ApplOriginData, and so also survives a way round other queue managers.
[[nodiscard]] int hops_of(const codec::Md& md);
void count_hop(codec::Md& md);
[[nodiscard]] Status check_no_loop(const codec::Md& md);

// The message as it came, behind an MQDLH that names the source and an MQRFH2 that says the cause.
[[nodiscard]] Result<Message> exception_for(Message message, const std::string& mediation,
                                            const broker::Address& source, const Error& cause, broker::WallTime now);
// Takes that MQRFH2 off a message that a dead-letter handler has sent back.
void forget_failure(Message& message);
// What such a folder says; empty if there is none.
[[nodiscard]] std::string cause_of_failure(codec::Payload behind_dlh);

}  // namespace psgate::gateway::mediation
