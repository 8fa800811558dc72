// A handle's selection string, and how far along its queue that has found nothing.
#pragma once

#include "broker/broker.hpp"

namespace psgate::broker {

// Judging an entry needs its content, so a search may have to stop, and each entry should be judged only once.
class Selection {
 public:
  struct Outcome {
    EntryList::Found found;  // Nothing if no entry is selected.
    bool judged = true;      // If not, the search must go on from this entry later, with its content in memory.
  };

  explicit Selection(Selector selector) : selector_(std::move(selector)) {}

  [[nodiscard]] Outcome first(const Broker& broker, Queue& queue, const Match& match, std::optional<Position> after);
  // For when `match.also` may have changed its mind.
  void start_again() { passed_ = {}; }

 private:
  Selector selector_;
  // These held for the search that passed those entries over.
  Match match_;
  Position after_;
  std::uint64_t comebacks_ = 0;
  std::array<std::uint64_t, highest_priority + 1> passed_{};  // By lateness: the last sequence number rejected.
};

}  // namespace psgate::broker
