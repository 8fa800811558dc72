// Distribution lists: one handle, and one put, for many queues.
#pragma once

#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

// These fill in the counts and the response records. If the queues fare differently, the reason is multiple_reasons: a
// warning if any succeeded.

[[nodiscard]] Result<Opened> open_list(Application& application, wire::OpenCall& call);
// Of a put's MQMD as the application gave it.
[[nodiscard]] Status check_group_id(const OpenObject& list, const wire::Pmo& pmo, const codec::Grouping& given);
// The MQMD is complete but for the ids, which differ from queue to queue. A new CorrelId is one for all.
[[nodiscard]] Result<Reason> put_to_list(Application& application, OpenObject& list, wire::Pmo& pmo, codec::Md& md,
                                         codec::ByteView data);
// MQPUT1, whose response records are those of the MQOD.
[[nodiscard]] Result<Reason> put1_to_list(Application& application, wire::OpenCall& open, wire::PutCall& put,
                                          PutData data);

}  // namespace psgate::gateway
