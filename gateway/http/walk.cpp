#include "gateway/http/walk.hpp"

#include "gateway/http/queued.hpp"

namespace psgate::gateway::http {
namespace {

class Walker : public std::enable_shared_from_this<Walker> {
 public:
  Walker(broker::Broker& broker, Walk walk)
      : broker_(broker), walk_(std::move(walk)), deadline_(broker.scheduler().steady_now() + longest_search) {
    if (walk_.reached.passed == 0) counting_to_ = std::exchange(walk_.reached.after, {});
  }

  // `asked_for` is the message whose content has just been read, or has failed to be.
  void go_on(std::optional<broker::Position> asked_for = {}, const Status& loaded = {}) {
    constexpr int steps_in_a_turn = 4096;
    const broker::EntryList& entries = broker_.entries_on(*walk_.queue);
    Bookmark& reached = walk_.reached;
    for (broker::Turn turn(broker_.scheduler(), steps_in_a_turn);;) {
      const auto next = entries.first({}, reached.after);
      if (!next) return walk_.done(std::nullopt);
      if (has_ended_) return walk_.done(reached);
      const bool is_counting = next.position <= counting_to_;
      if (!is_counting && walk_.wants(*next.entry, reached.passed + 1)) {
        const bool is_ready = !walk_.with_content || next.entry->message->in_memory();
        if (!is_ready && (asked_for != next.position || loaded)) return load(entries, next);
        has_ended_ = !walk_.visit(next, reached.passed + 1, is_ready ? Status() : loaded);
      }
      reached = {next.position, reached.passed + 1};
      has_ended_ = has_ended_ || (!is_counting && broker_.scheduler().steady_now() >= deadline_);
      if (turn.is_over()) return broker_.scheduler().soon([self = shared_from_this()] { self->go_on(); });
    }
  }

 private:
  // With a few of those behind it. An application's own read waits for no more than these.
  void load(const broker::EntryList& entries, broker::EntryList::Found first) {
    constexpr std::size_t most_entries = 256, most_bytes = std::size_t{1} << 20;
    broker_.load(first.entry->message, [self = shared_from_this(), position = first.position](const Status& loaded) {
      self->go_on(position, loaded);
    });
    if (first.position <= read_ahead_to_) return;  // Memory has had no room for them, and would have none again.
    std::size_t bytes = first.entry->message->size();
    auto next = entries.first({}, first.position);
    for (std::size_t ahead = 1; next && ahead < most_entries; ++ahead, next = entries.first({}, next.position)) {
      if (!walk_.wants(*next.entry, walk_.reached.passed + 1 + ahead)) continue;
      bytes += next.entry->message->size();
      if (bytes > most_bytes) return;
      read_ahead_to_ = next.position;
      if (!next.entry->message->is_at_hand()) broker_.load(next.entry->message, {});
    }
  }

  broker::Broker& broker_;
  Walk walk_;
  const broker::SteadyTime deadline_;
  broker::Position counting_to_, read_ahead_to_;
  bool has_ended_ = false;
};

}  // namespace

Result<Bookmark> Bookmark::of(const Call& call) {
  const std::string start = call.request.parameter("start");
  if (start.empty()) return Bookmark();
  const std::size_t dot = std::min(start.find('.'), start.size());
  PSGATE_TRY(const broker::Position after, position_of(std::string_view(start).substr(0, dot)));
  const auto passed = dot < start.size() ? codec::parse_number<std::uint32_t>(start.substr(dot + 1)) : 0;
  if (!passed) return fail(Reason::parm_syntax_error, "start takes the next of an earlier answer");
  return Bookmark{after, *passed};
}

std::string Bookmark::to_string() const { return fmt::format("{}.{}", id_of(after), passed); }

void start_walk(broker::Broker& broker, Walk walk) { std::make_shared<Walker>(broker, std::move(walk))->go_on(); }

}  // namespace psgate::gateway::http
