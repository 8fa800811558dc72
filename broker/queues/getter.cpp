#include "broker/queues/getter.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

using Mode = GetRequest::Mode;

std::optional<GroupPlace> place_after(const Entry& entry) {
  return entry.grouping ? entry.grouping->next() : std::nullopt;
}

// Judges whether all of an entry's group, or of its message, is there. It walks each only once.
class Wholeness {
 public:
  Wholeness(const EntryList& entries, bool of_group, const std::optional<GroupPlace>& next_piece,
            std::set<GroupPlace>& incomplete)
      : entries_(entries), of_group_(of_group), incomplete_(incomplete) {
    // The handle has had the first pieces of this one, so their absence means nothing.
    if (next_piece && (of_group || next_piece->offset > 0)) whole_.insert(start_of(*next_piece));
  }

  bool holds_for(const Entry& entry) {
    if (!entry.grouping) return true;
    const GroupPlace start = start_of(entry.grouping->place);
    if (whole_.contains(start)) return true;
    if (incomplete_.contains(start)) return false;
    const auto first = entries_.first({.group_id = start.id, .group_sequence = start.sequence, .group_offset = 0});
    const bool is_whole = first && entries_.has_rest_of(*first.entry, of_group_);
    // Only one that was long to walk is worth remembering.
    if (is_whole || entry.grouping->place != start) (is_whole ? whole_ : incomplete_).insert(start);
    return is_whole;
  }

 private:
  [[nodiscard]] GroupPlace start_of(const GroupPlace& place) const {
    return {place.id, of_group_ ? 1 : place.sequence, 0};
  }

  const EntryList& entries_;
  bool of_group_;
  std::set<GroupPlace> whole_;  // For this turn alone, since others may take the pieces.
  std::set<GroupPlace>& incomplete_;
};

}  // namespace

Getter::Getter(Session& session, Route route, Selector selector, bool co_operates)
    : session_(session),
      route_(std::move(route)),
      queue_(editable(*route_.target)),
      search_(std::move(selector)),
      co_operates_(co_operates),
      id_(session.core().ids.next()),
      consumer_(session.broker(), route_.target,
                {.choose = [this] { return choose(); },
                 .is_ready_for = [this](EntryList::Found found) { return is_ready_for(found); },
                 .on_wait = [this] { return on_wait(); },
                 .on_batch = [this](Consumer::Batch one) { finish(apply(call_->request, one.front())); },
                 .on_failure = [this](Error cause) { finish(tl::make_unexpected(std::move(cause))); }}) {}

Getter::~Getter() {
  unlock();
  queue_.marks.forget_owner(id_);
  queue_.group_cursors.erase(id_);
}

void Getter::get(GetRequest request, Done done) {
  cancel();
  const GetRequest& asked = call_.emplace(std::move(request), std::move(done)).request;
  if (asked.mode != Mode::unlock) {
    const bool takes_first = asked.mode == Mode::get && !search_.has_selector() && !asked.has_condition();
    return consumer_.request({.match = asked.match,
                              .wait = asked.wait,
                              .with_bodies = asked.mode != Mode::unmark,
                              .intent = !asked.removes() ? Consumer::Intent::look
                                        : takes_first    ? Consumer::Intent::take_first
                                                         : Consumer::Intent::take});
  }
  finish(check_may_get().and_then([this] {
    return locked_ ? (unlock(), Status()) : fail(Reason::no_msg_locked, "the handle has locked no message");
  }));
}

void Getter::cancel() {
  consumer_.cancel();
  search_.stop();
  call_.reset();
}

void Getter::interrupt(Error cause) {
  if (call_) finish(tl::make_unexpected(std::move(cause)));
}

void Getter::finish(Status status) {
  const Done done = std::move(call_->done);
  cancel();
  done(std::move(status));
}

Status Getter::check_may_get() const {
  if (call_->request.fail_if_quiescing) PSGATE_CHECK(session_.check_running());
  for (const Queue* queue : {route_.named.get(), route_.target.get()}) {
    if (queue->deleted()) return fail(Reason::q_deleted, "queue {} has been deleted", queue->name());
    if (queue->definition().get_inhibited) return fail(Reason::get_inhibited, "{} has GET(DISABLED)", queue->name());
  }
  return {};
}

Result<Consumer::Choice> Getter::choose() {
  const GetRequest& request = call_->request;
  PSGATE_CHECK(check_may_get());
  PSGATE_CHECK(owner_of(request.mark));
  if (request.mode == Mode::unmark) return Consumer::Choice{queue_.entries().first(request.match)};
  auto choice = find(request);
  if (request.join && choice && choice->found && choice->is_final) PSGATE_CHECK(choose_segments(choice->found));
  return choice;
}

Status Getter::choose_segments(EntryList::Found first) {
  const GetRequest& request = call_->request;
  const Entry& entry = *first.entry;
  if (entry.grouping && entry.grouping->place.offset != 0) {
    return fail(Reason::invalid_msg_under_cursor, "a whole message starts with its first segment");
  }
  PSGATE_CHECK(call_->segments.choose(session_.core(), queue_, first));
  const bool needs_own_unit = request.removes() && call_->segments.all().size() > 1 && entry.envelope.persistent() &&
                              !request.is_under_syncpoint(entry);
  return needs_own_unit ? session_.check_no_unit_is_open() : Status();
}

std::span<const EntryList::Found> Getter::pieces_of(const EntryList::Found& first) const {
  return call_->request.join ? call_->segments.all() : std::span(&first, 1);
}

// The memory for the reply comes first, and then the body, which the consumer reads.
bool Getter::is_ready_for(EntryList::Found found) {
  const GetRequest& request = call_->request;
  const Message& message = *found.entry->message;
  if (request.mode == Mode::unmark) return true;
  Segments& segments = call_->segments;
  if (request.join && request.removes() && !consumer_.claim(segments.all())) return false;
  const std::size_t size = request.join ? segments.length() : message.size();
  if (request.reserve && !request.reserve(size, consumer_.resumption())) return false;
  if (request.join) {
    if (!segments.have_bodies(session_.core(), queue_, consumer_.resumption())) return false;
    segments.keep_first(request.join(segments.all()));
  }
  return !message.in_memory() || !request.prepare || request.prepare(*found.entry, consumer_.resumption());
}

Status Getter::on_wait() {
  if (session_.broker().quiescing()) return fail(Reason::q_mgr_stopping, "the queue manager is being stopped");
  if (call_->request.reserve) call_->request.reserve(0, {});
  call_->is_searching = false;
  return {};
}

Status Getter::apply(const GetRequest& request, EntryList::Found found) {
  if (request.removes()) return remove(request, found);
  request.mode == Mode::unmark ? void(queue_.marks.clear(found.position.sequence, *owner_of(request.mark)))
                               : browse(request, found);
  return {};
}

Result<Consumer::Choice> Getter::find(const GetRequest& request) {
  const EntryList& entries = queue_.entries();
  if (queue_.is_discarding()) return Consumer::Choice{.is_final = false};
  if (request.removes() && queue_.definition().strict_order && queue_.has_uncommitted_gets()) return Consumer::Choice();
  if (request.mode == Mode::get_under_cursor || request.mode == Mode::browse_under_cursor) {
    const auto found = !under_cursor_             ? EntryList::Found()
                       : locked_ == under_cursor_ ? entries.at(*under_cursor_)
                                                  : entries.first({.position = under_cursor_});
    if (!found) return fail(Reason::no_msg_under_cursor, "the browse cursor is on no message");
    return Consumer::Choice{found};
  }

  if (!request.removes()) unlock();
  if (request.mode == Mode::browse_first) browsed_to_ = under_cursor_ = std::nullopt, next_to_browse_ = std::nullopt;
  const auto next_piece = request.removes() ? next_to_get() : next_to_browse_;
  std::optional<Position> after = request.removes() ? std::nullopt : browsed_to_;
  Match match = request.match;
  const bool continues = request.logical_order && next_piece;
  if (continues && request.join && next_piece->offset > 0) {
    return fail(Reason::incomplete_msg, "the handle has had only some of a message's segments; get the rest singly");
  }
  if (continues) {
    match.group_id = next_piece->id;
    match.group_sequence = next_piece->sequence;
    match.group_offset = next_piece->offset;
    after.reset();
  }
  if (!call_->is_searching) call_->incomplete.clear();
  Wholeness wholeness(entries, request.whole_groups, next_piece, call_->incomplete);
  Search::Condition condition;
  if (request.has_condition()) {
    condition = [&](const Entry& entry) {
      if (request.only_unmarked && (queue_.marks.has(entry.sequence, id_) ||
                                    (co_operates_ && queue_.marks.has(entry.sequence, Marks::everyone)))) {
        return false;
      }
      const GroupPlace place = entry.grouping ? entry.grouping->place : GroupPlace();
      if (request.logical_order && !continues && (place.sequence != 1 || place.offset != 0)) return false;
      if (request.join && (place.offset != 0 || !entries.segments_after(entry))) return false;
      return (!request.whole_groups && (!request.whole_messages || request.join)) || wholeness.holds_for(entry);
    };
  }
  auto [found, is_final] = search_.has_selector() || condition
                               ? search_.first(session_.core(), queue_, match, condition, after)
                               : Consumer::Choice{entries.first(match, after)};
  if (!is_final) {
    call_->is_searching = true;
    return Consumer::Choice{found, false};
  }
  // A lock hides a message from other handles only.
  if (const auto own = locked_ ? entries.at(*locked_) : EntryList::Found();
      own && (!found || own.position < found.position) && match.position.value_or(own.position) == own.position &&
      match.accepts(*own.entry) && (!condition || condition(*own.entry))) {
    found = own;
  }
  return Consumer::Choice{found};
}

std::optional<GroupPlace> Getter::next_to_get() const {
  const auto cursor = queue_.group_cursors.find(id_);
  return cursor != queue_.group_cursors.end() ? cursor->second : std::nullopt;
}

Result<Marks::Owner> Getter::owner_of(GetRequest::Mark mark) const {
  if (mark != GetRequest::Mark::co_operative) return id_;
  if (co_operates_) return Marks::everyone;
  return fail(Reason::options_error, "{} was not opened with MQOO_CO_OP", queue_.name());
}

Status Getter::remove(const GetRequest& request, EntryList::Found found) {
  const bool syncpoint = request.is_under_syncpoint(*found.entry);
  const auto pieces = pieces_of(found);
  bool declined = false;
  const auto work = [&](UnitOfWork& unit) -> Status {
    declined = !request.accept(*found.entry, found.position);
    // Refused, so that it does not count towards MAXUMSGS.
    if (declined) return fail(Reason::no_msg_available, "the message was declined");
    for (const EntryList::Found& piece : pieces) take(unit, piece.position, syncpoint);
    return {};
  };
  const Status removed = session_.perform(syncpoint, work, static_cast<std::int32_t>(pieces.size()));
  return declined ? Status() : removed;
}

void Getter::take(UnitOfWork& unit, Position position, bool syncpoint) {
  Entry entry = consumer_.take(unit, position);
  if (locked_ == position) locked_.reset();
  if (const auto before = next_to_get(); entry.grouping || before) {
    unit.add(steps::MoveInGroup{editable(route_.target), id_, before});
    queue_.group_cursors[id_] = place_after(entry);
  }
  if (entry.envelope.report_delivery) send_report(unit, entry, Report::delivery);
  if (syncpoint && entry.is_stored() && queue_.definition().harden_backout && !queue_.is_shared()) {
    ++entry.backout_count;  // What it will be if the gateway dies before the commit.
    record_changed(unit.core(), queue_.definition().number, entry);
    session_.await_store();
  }
}

void Getter::browse(const GetRequest& request, EntryList::Found found) {
  under_cursor_ = found.position;
  if (!request.accept(*found.entry, found.position)) return;  // So browsing on meets it again.
  queue_.activity.count().browsed.add(found.entry->envelope.persistent(), found.entry->message->size());
  if (request.mode != Mode::browse_under_cursor || browsed_to_ < found.position) {
    // The rest of a group may lie anywhere; the search for the next group goes on from the first piece of this one.
    if (!request.logical_order || !next_to_browse_) browsed_to_ = found.position;
    next_to_browse_ = place_after(*pieces_of(found).back().entry);
  }
  if (request.mark != GetRequest::Mark::none) queue_.marks.set(found.position.sequence, *owner_of(request.mark));
  unlock();
  if (!request.lock) return;
  locked_ = found.position;
  queue_.set_locked(found.position, true);
}

void Getter::unlock() {
  if (locked_) queue_.set_locked(*std::exchange(locked_, std::nullopt), false);
}

}  // namespace psgate::broker
