// What the two ends of a message channel settle in their initial data.
#pragma once

#include "broker/objects/definitions.hpp"
#include "codec/channel/transfer.hpp"
#include "codec/result.hpp"

namespace psgate::gateway::network {

using codec::channel::InitialData;

struct Terms {
  std::string q_mgr, q_mgr_id, product;  // The other end's.
  codec::Coding coding;                  // To which CONVERT(YES) converts.
  // Only then is it known what the answer to a resync means.
  bool is_psgate = false;
  std::uint8_t fap_level = 0;
  bool splits = false;
  std::int32_t batch_size = 0, transmission_size = 0, max_message_length = 0, heartbeat_seconds = 0;
};

// That in which a gateway writes the protocol's own structures.
[[nodiscard]] codec::Coding coding_of(const broker::QueueManagerDefinition& q_mgr);

// It offers neither fast messages, distribution lists nor compression.
[[nodiscard]] InitialData offer_of(const broker::ChannelDefinition& channel,
                                   const broker::QueueManagerDefinition& q_mgr);
// `coding` is that of their segment.
[[nodiscard]] Terms terms_of(const InitialData& own, const InitialData& theirs, codec::Coding coding);
// The offer with the values that have been settled.
[[nodiscard]] InitialData revised(InitialData own, const Terms& terms);
// With an objection to each value that differs from theirs. A capability is refused in so many words only once.
[[nodiscard]] InitialData answer_to(const InitialData& theirs, const InitialData& own, const Terms& terms,
                                    bool is_first);

// What a STATUS from the other end means, and what to do about it.
[[nodiscard]] Error complaint_of(const codec::channel::Verdict& verdict, const std::string& channel);

}  // namespace psgate::gateway::network
