// A look along a queue that locks nothing, gives way to applications, and ends in time for a prompt answer.
#pragma once

#include "gateway/http/api.hpp"

namespace psgate::gateway::http {

// How far a walk has got.
struct Bookmark {
  broker::Position after;
  std::uint64_t passed = 0;  // Messages, since the front of the queue. If it is 0, they have yet to be counted.

  // From the query's `start`, which is an earlier answer's `next`, or a message's id.
  [[nodiscard]] static Result<Bookmark> of(const Call& call);
  [[nodiscard]] std::string to_string() const;
};

struct Walk {
  broker::QueueView queue;
  Bookmark reached;
  // Whether to visit a message, of which only the envelope may be in memory. Its place counts from 1.
  std::function<bool(const broker::Entry&, std::uint64_t place)> wants = [](const auto&...) { return true; };
  bool with_content = true;
  // The status is a failure if the content cannot be read. False ends the walk.
  std::function<bool(broker::EntryList::Found, std::uint64_t place, const Status& loaded)> visit;
  // Is given where to go on, unless that was all.
  std::function<void(const std::optional<Bookmark>& next)> done;
};

void start_walk(broker::Broker& broker, Walk walk);

}  // namespace psgate::gateway::http
