// A message at the broker's gate: what it is, where it is to go, and on whose authority.
#pragma once

#include <functional>
#include <variant>

#include "broker/formats.hpp"
#include "broker/queues/queue.hpp"

namespace psgate::broker {

class Handle;
struct Subscription;

struct PublishOptions {
  bool retain = false;
  bool suppress_reply_to = false;
  bool local = false;  // It is not for other queue managers.
  // Picks out the publisher's own subscriptions, if they are not to get it.
  std::function<bool(const Subscription&)> is_own;
  bool only_retain = false;  // Its subscribers have had it already.
};

struct ToTopics {
  std::vector<std::string> topics;  // Whole and plain.
  std::string stream;               // The queue that took the Publish command; empty if there was no command.
};

// For what the gateway says about itself. It has checked that these may know.
struct ToSubscriptions {
  std::vector<const Subscription*> subscriptions;
  std::string stream, topic;  // The topic is as they know it.
  bool as_retained = false;
};

// A queue of the gateway's own, on which a message waits until it is submitted to where it is going. A message that is
// at fault waits there too, since only then can it be dead-lettered exactly once.
struct ToHolding {
  QueueView queue;
};

enum class Source {
  outside,  // From an application, a link, NATS or HTTP.
  // Made of a message that has been accepted: a publication of a command, a response, a report, a dead letter. It may
  // use the last of the store, never goes to a command queue, and loses its persistence on a temporary queue.
  broker,
};

struct Submission {
  // An entry is one that has been taken from a queue in the same unit of work, or has never been on one.
  std::variant<Draft, Entry> message;
  std::variant<Handle*, Address, ToTopics, ToSubscriptions, ToHolding> to;
  const Principal& authority;  // A handle has its own, which counts in place of this.
  Source source = Source::outside;
  bool deferred = false;
  PublishOptions publishing;  // If it ends at a topic.
  Duration delay{0};          // For a draft that goes through a handle.
};

}  // namespace psgate::broker
