#include "broker/queues/selection.hpp"

namespace psgate::broker {
namespace {

constexpr std::size_t judgements_per_turn = 500;

auto ids_of(const Match& match) {
  return std::tie(match.msg_id, match.correl_id, match.group_id, match.group_sequence, match.group_offset,
                  match.position);
}

}  // namespace

Selection::Outcome Selection::first(const Broker& broker, Queue& queue, const Match& match,
                                    std::optional<Position> after) {
  Position from = after.value_or(Position());
  if (ids_of(match) != ids_of(match_) || from < after_ || queue.comebacks() != comebacks_) start_again();
  match_ = match;
  match_.also = nullptr;
  after_ = from;
  comebacks_ = queue.comebacks();

  const EntryList& entries = queue.entries();
  for (std::size_t judged = 0;;) {
    const EntryList::Found next = entries.first(match, from);
    if (!next) return {};
    std::uint64_t& passed = passed_.at(static_cast<std::size_t>(next.position.lateness));
    if (next.position.sequence > passed) {
      if (!next.entry->message->in_memory() || ++judged > judgements_per_turn) return {next, false};
      if (selector_.selects(broker.formats.properties_of(*next.entry))) return {next};
      passed = next.position.sequence;
    }
    from = {next.position.lateness, passed};
  }
}

}  // namespace psgate::broker
