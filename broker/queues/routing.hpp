// From an address to the queue that takes the message.
#pragma once

#include "broker/objects/catalog.hpp"

namespace psgate::broker {

struct Route {
  QueueView named;                // The first queue on the way, which gives the defaults; null if a topic was opened.
  QueueView via;                  // A remote definition behind an alias.
  QueueView target;               // A local queue or a model; null if the route ends at a topic.
  std::optional<Address> remote;  // Set if the target is a transmission queue on the way there.
  std::optional<std::string> topic;  // Its string.

  [[nodiscard]] Status check_put_allowed() const;
};

// Whether the name is empty, is this queue manager's, or is an alias of that.
[[nodiscard]] bool is_this_q_mgr(const Catalog& catalog, std::string_view name);

[[nodiscard]] Result<Route> resolve(const Catalog& catalog, const Address& address);
// The same, where a message is to be put as it is: not a model or a topic.
[[nodiscard]] Result<Route> resolve_queue(const Catalog& catalog, const Address& address);
// The same, for a place where the broker itself is to put messages: not a model, a topic or a command queue.
[[nodiscard]] Result<Route> resolve_destination(const Catalog& catalog, const Address& address);

// Settles the priority and the persistence that the sender left to the destination.
void apply_defaults(Envelope& envelope, const QueueDefinition& destination);
void apply_defaults(Envelope& envelope, const TopicPolicy& destination);

}  // namespace psgate::broker
