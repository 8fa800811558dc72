// The segments of one message, as a get gathers them to be joined.
#pragma once

#include <span>
#include <unordered_map>

#include "broker/queues/queue.hpp"

namespace psgate::broker {

class Segments {
 public:
  using Found = EntryList::Found;

  // Finds those that go with the first, again for each attempt at the get. Fails if they are too many or too long.
  [[nodiscard]] Status choose(const Core& core, const Queue& queue, Found first);
  // Good until the queue changes.
  [[nodiscard]] std::span<const Found> all() const { return all_; }
  void keep_first(std::size_t count) { all_.resize(count); }
  // What they take when they are joined.
  [[nodiscard]] std::size_t length() const;

  // Whether all their bodies are in memory, even if the cache is too small for that. If not, calls `retry` later.
  [[nodiscard]] bool have_bodies(Core& core, Queue& queue, const Task& retry);

 private:
  struct Bodies {
    std::uint64_t first_sequence = 0;
    std::unordered_map<std::uint64_t, std::shared_ptr<const Content>> by_number;
    std::size_t awaited = 0;
  };

  std::vector<Found> all_;
  std::shared_ptr<Bodies> bodies_;
};

}  // namespace psgate::broker
