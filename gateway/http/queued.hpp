// The queues and the messages that requests name, and how such a message is shown.
#pragma once

#include "codec/inspect/inspection.hpp"
#include "gateway/http/api.hpp"
#include "gateway/messages/rendering.hpp"

namespace psgate::gateway::http {

inline constexpr std::size_t longest_shown = std::size_t{64} << 10;

// The local queue that the query names, if the caller has those rights on it.
[[nodiscard]] Result<broker::QueueView> queue_of(const Call& call, broker::Rights needed);

// A message's place on its queue, as text and back.
[[nodiscard]] std::string id_of(broker::Position position);
[[nodiscard]] Result<broker::Position> position_of(std::string_view id);
// Of the body's `ids`.
[[nodiscard]] Result<std::vector<broker::Position>> positions_in(const Call& call);
[[nodiscard]] Error gone_from(const broker::Queue& queue);

// Calls back later, with the message's content in memory, or with why it cannot be had.
void with_message(broker::Broker& broker, const broker::QueueView& queue, broker::Position position,
                  std::function<void(const Result<const broker::Entry*>&)> visit);

// As a getter that takes all properties would have it, but that a long one is left in its own code page.
[[nodiscard]] Rendered as_shown(const broker::Broker& broker, const broker::Entry& entry);
// So many of its bytes from that offset, or as many as there are.
[[nodiscard]] codec::Bytes slice_of(const codec::Spliced& message, std::size_t offset, std::size_t size);
// Of its start.
[[nodiscard]] codec::inspect::Inspection inspection_of(const Rendered& message,
                                                       const codec::inspect::Hints& hints = {});
// The format, the summary and the start of the text, for a list.
void add_preview(json::object& row, const codec::inspect::Inspection& inspection);
[[nodiscard]] std::string timestamp_of(broker::WallTime time);

}  // namespace psgate::gateway::http
