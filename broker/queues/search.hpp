// A handle's search for an entry by more than its ids, which may take many turns.
#pragma once

#include <set>

#include "broker/queues/consumer.hpp"
#include "broker/selector/selector.hpp"

namespace psgate::broker {

// Judging an entry by a selector needs its content, so each should be judged only once, however many gets there are.
class Search {
 public:
  // A further test, whose verdicts hold only for the pass in which they were given.
  using Condition = std::function<bool(const Entry&)>;

  explicit Search(Selector selector) : selector_(std::move(selector)) {}

  [[nodiscard]] bool has_selector() const { return !selector_.takes_all(); }
  // Starts a pass over the queue, or goes on with it. A pass ends whatever happens to the queue meanwhile.
  [[nodiscard]] Consumer::Choice first(const Core& core, Queue& queue, const Match& match, const Condition& condition,
                                       std::optional<Position> after);
  // Abandons the pass that is under way, if one is.
  void stop() {
    is_under_way_ = false;
    found_.reset();
  }

 private:
  void start(const Queue& queue, const Match& match, Position after);
  // False if there have been too many to tell.
  bool note_comebacks(const Queue& queue);

  Selector selector_;
  bool is_under_way_ = false;
  std::optional<Position> found_;  // Until stop(), since the get may have to wait for its body and ask again.
  // These held for the passes that rejected entries.
  Match match_;
  Position after_;
  bool had_condition_ = false;
  std::uint64_t comebacks_ = 0;
  std::array<std::uint64_t, highest_priority + 1> passed_{};  // By lateness: the last sequence number rejected.
  std::set<Position> missed_;                                 // Among those, the entries that were away at the time.
};

}  // namespace psgate::broker
