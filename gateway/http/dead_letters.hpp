// What a dead letter says of itself, and what can be done about it.
#pragma once

#include "codec/chain.hpp"
#include "codec/md.hpp"
#include "gateway/http/api.hpp"

namespace psgate::gateway::http {

struct DeadLetter {
  codec::Dlh header;
  codec::Payload original;  // A view of the entry's content.

  // `md` is the entry's. Nothing if it is no dead letter.
  [[nodiscard]] static std::optional<DeadLetter> in(const broker::Entry& entry, const codec::Md& md);

  [[nodiscard]] broker::Address destination() const { return {header.dest_q_name, header.dest_q_mgr_name}; }
  // As a publication, for which the header names the queue where it waited.
  [[nodiscard]] bool was_delayed() const { return header.dest_q_name == broker::names::delay_queue; }
};

// Its reason and its destination, the cause that the gateway logged if that is known, and how to mend it.
[[nodiscard]] json::object account_of(const broker::Broker& broker, const broker::Entry& entry,
                                      const DeadLetter& letter);

}  // namespace psgate::gateway::http
