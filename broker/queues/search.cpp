#include "broker/queues/search.hpp"

#include <span>
#include "broker/core.hpp"

namespace psgate::broker {
namespace {

auto ids_of(const Match& match) {
  return std::tie(match.msg_id, match.correl_id, match.group_id, match.group_sequence, match.group_offset,
                  match.position);
}

}  // namespace

void Search::start(const Queue& queue, const Match& match, Position after) {
  if (had_condition_ || ids_of(match) != ids_of(match_) || after < after_ || !note_comebacks(queue)) {
    passed_ = {};
    missed_.clear();
    comebacks_ = queue.comebacks();
  }
  match_ = match;
  after_ = after;
}

bool Search::note_comebacks(const Queue& queue) {
  const std::vector<Position>& latest = queue.latest_comebacks();
  const std::uint64_t returned = queue.comebacks() - comebacks_;
  if (returned + missed_.size() > latest.size()) return false;
  comebacks_ = queue.comebacks();
  for (const Position position : std::span(latest).last(returned)) {
    if (position.sequence <= passed_.at(static_cast<std::size_t>(position.lateness))) missed_.insert(position);
  }
  return true;
}

Consumer::Choice Search::first(const Core& core, Queue& queue, const Match& match, const Condition& condition,
                               std::optional<Position> after) {
  const EntryList& entries = queue.entries();
  const auto matching_at = [&](Position position) {
    if (match.position.value_or(position) != position) return EntryList::Found();
    Match there = match;
    there.position = position;
    return entries.first(there, after);
  };
  if (found_ && ids_of(match) == ids_of(match_)) {
    if (const auto still = matching_at(*found_); still && (!condition || condition(*still.entry))) return {still};
  }
  found_.reset();

  Position from = after.value_or(Position());
  if (!is_under_way_ || ids_of(match) != ids_of(match_)) start(queue, match, from);
  had_condition_ = condition != nullptr;
  is_under_way_ = true;
  for (Turn turn(core.scheduler);;) {
    EntryList::Found next = entries.first(match, from);
    if (next) {
      const std::uint64_t passed = passed_.at(static_cast<std::size_t>(next.position.lateness));
      if (next.position.sequence <= passed) {
        from = {next.position.lateness, passed};
        continue;
      }
    }
    const bool is_missed = !missed_.empty() && (!next || *missed_.begin() < next.position);
    if (is_missed) next = matching_at(*missed_.begin());
    const bool is_candidate = next && (!condition || condition(*next.entry));
    if (is_candidate && has_selector() && !next.entry->message->in_memory()) return {next, false};
    if ((!next && !is_missed) || (is_candidate && selector_.selects(core.formats.properties_of(*next.entry)))) {
      // What has been backed out since the pass began comes first.
      if (next && comebacks_ != queue.comebacks() && note_comebacks(queue)) continue;
      is_under_way_ = false;
      if (next) found_ = next.position;
      return {next};
    }
    if (is_missed) {
      missed_.erase(missed_.begin());
    } else {
      from = next.position;
      passed_.at(static_cast<std::size_t>(from.lateness)) = from.sequence;
    }
    if (turn.is_over()) return {{}, false};
  }
}

}  // namespace psgate::broker
