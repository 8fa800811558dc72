// From an address to the queue that takes the message, and what happens when none will.
#pragma once

#include "broker/formats.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

struct Route {
  QueuePtr named;                 // The first queue on the way, which gives the defaults; null if a topic was opened.
  QueuePtr via;                   // A remote definition behind an alias.
  QueuePtr target;                // A local queue or a model; null if the route ends at a topic.
  std::optional<Address> remote;  // Set if the target is a transmission queue on the way there.
  std::optional<std::string> topic;  // Its string.

  [[nodiscard]] Status check_put_allowed() const;
};

[[nodiscard]] Result<Route> resolve(const Broker& broker, const Address& address);
// The same, where a message is to be put as it is: not a model or a topic.
[[nodiscard]] Result<Route> resolve_queue(const Broker& broker, const Address& address);
// The same, for a place where the broker itself is to put messages: not a model, a topic or a command queue.
[[nodiscard]] Result<Route> resolve_destination(const Broker& broker, const Address& address);

// Settles the priority and the persistence that the sender left to the destination.
void apply_defaults(Envelope& envelope, const QueueDefinition& destination);
void apply_defaults(Envelope& envelope, const TopicPolicy& destination);

// Puts the entry on the route's queue, if the queue's attributes allow.
[[nodiscard]] Status enqueue(UnitOfWork& unit, const Route& route, Entry entry);
// For a message of the broker's own making. It loses its persistence if the queue is temporary.
[[nodiscard]] Status send(UnitOfWork& unit, const Address& address, Entry entry);
// For a response or a report, which goes only where the principal in its provenance could put it.
[[nodiscard]] Status send_on_behalf(UnitOfWork& unit, const Address& address, Entry entry);
[[nodiscard]] Status dead_letter(UnitOfWork& unit, const Entry& entry, const Address& destination, Reason cause);

// Sends the message, or else dead-letters it, or else logs its loss.
void send_or_dead_letter(UnitOfWork& unit, AddressedDraft message);
void send_report(UnitOfWork& unit, const Entry& about, Report kind);

}  // namespace psgate::broker
