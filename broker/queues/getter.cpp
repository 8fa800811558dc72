#include "broker/queues/getter.hpp"

#include "broker/intake.hpp"
#include "broker/ledger.hpp"

namespace psgate::broker {
namespace {

using Mode = GetRequest::Mode;

std::optional<GroupPlace> place_after(const Entry& entry) {
  return entry.grouping ? entry.grouping->next() : std::nullopt;
}

bool is_empty_handed(const Status& status) { return !status && status.error().reason == Reason::no_msg_available; }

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
      queue_(*route_.target),
      search_(std::move(selector)),
      co_operates_(co_operates),
      own_marks_(session.broker().ids.next()),
      timeout_(session.broker().scheduler) {}

Getter::~Getter() {
  unlock();
  queue_.marks.forget_owner(own_marks_);
}

void Getter::get(GetRequest request, Done done) {
  cancel();
  const bool may_wait = request.wait > Duration(0);
  call_ = {std::move(request), std::move(done), may_wait};
  proceed();
}

void Getter::cancel() {
  watch_.reset();
  timeout_.cancel();
  search_.stop();
  call_.reset();
}

void Getter::interrupt(Refusal cause) {
  if (call_) finish(tl::make_unexpected(std::move(cause)));
}

void Getter::proceed() {
  if (call_->paused) return;
  const GetRequest& request = call_->request;
  Status status = attempt(request);
  if (call_->paused) return;
  const bool has_missed_changes =
      std::exchange(call_->searched_from, {}).value_or(queue_.changes()) != queue_.changes();
  if (!is_empty_handed(status) || !call_->may_wait) return finish(std::move(status));
  if (has_missed_changes) yield();
  if (session_.broker().quiescing())
    return finish(refuse(Reason::q_mgr_stopping, "the queue manager is being stopped"));
  if (request.reserve) request.reserve(0, {});
  if (watch_) return;

  watch_.emplace(route_.target, request.match.correl_id.value_or(CorrelId()), [this] { proceed(); });
  if (request.wait == Duration::max()) return;
  timeout_.start(request.wait, [this] {
    call_->may_wait = false;
    proceed();
  });
}

void Getter::resume() {
  if (!call_->paused) return;
  call_->paused = false;
  proceed();
}

Task Getter::resumption() {
  return call_->lifeline->guard([this] { resume(); });
}

void Getter::yield() {
  call_->paused = true;
  session_.broker().scheduler.soon(resumption());
}

bool Getter::must_pause_for(EntryList::Found found) {
  const GetRequest& request = call_->request;
  const Message& message = *found.entry->message;
  if (request.reserve && !request.reserve(message.size(), resumption())) return true;
  if (!message.in_memory()) return queue_.load(found, resumption()), true;
  return request.prepare && !request.prepare(*found.entry, resumption());
}

// The longer it has been asking for the same, the further: a single lookup reads nothing but its own message.
void Getter::read_ahead(const Match& match, Position after) {
  const CorrelId asked = match.correl_id.value_or(CorrelId());
  if (match.msg_id || std::exchange(streak_for_, asked) != asked) streak_ = 0;
  queue_.read_ahead(match, after, streak_);
  streak_ = std::min(streak_ + 4, Queue::furthest_ahead);
}

void Getter::finish(Status status) {
  const Done done = std::move(call_->done);
  cancel();
  done(std::move(status));
}

Status Getter::attempt(const GetRequest& request) {
  if (auto running = session_.broker().check_running(); !running && request.fail_if_quiescing) return running;
  for (const Queue* queue : {route_.named.get(), &queue_}) {
    if (queue->deleted()) return refuse(Reason::q_deleted, "queue {} has been deleted", queue->name());
    if (queue->definition().get_inhibited) return refuse(Reason::get_inhibited, "{} has GET(DISABLED)", queue->name());
  }
  if (request.mode == Mode::unlock) {
    if (!locked_) return refuse(Reason::no_msg_locked, "the handle has locked no message");
    unlock();
    return {};
  }
  if (request.mode == Mode::unmark) return unmark(request);
  if (const auto owner = owner_of(request.mark); !owner) return refused(owner);
  const auto found = find(request);
  if (call_->paused) return {};
  if (!found) return refused(found);
  call_->paused = must_pause_for(*found);
  if (call_->paused) return {};
  read_ahead(request.match, found->position);
  if (request.removes()) return remove(request, *found);
  browse(request, *found);
  return {};
}

Result<EntryList::Found> Getter::find(const GetRequest& request) {
  const EntryList& entries = queue_.entries();
  if (queue_.is_discarding()) return yield(), EntryList::Found();
  if (request.removes() && queue_.definition().strict_order && queue_.has_uncommitted_gets()) {
    return refuse(Reason::no_msg_available, "queue {} has STRICTORD(YES) and an uncommitted get", queue_.name());
  }
  if (request.mode == Mode::get_under_cursor || request.mode == Mode::browse_under_cursor) {
    const auto found = !under_cursor_             ? EntryList::Found()
                       : locked_ == under_cursor_ ? entries.at(*under_cursor_)
                                                  : entries.first({.position = under_cursor_});
    if (!found) return refuse(Reason::no_msg_under_cursor, "the browse cursor is on no message");
    return found;
  }

  if (!request.removes()) unlock();
  if (request.mode == Mode::browse_first) browsed_to_ = under_cursor_ = std::nullopt, next_to_browse_ = std::nullopt;
  const auto& next_piece = request.removes() ? next_to_get_ : next_to_browse_;
  std::optional<Position> after = request.removes() ? std::nullopt : browsed_to_;
  Match match = request.match;
  const bool continues = request.logical_order && next_piece;
  if (continues) {
    match.group_id = next_piece->id;
    match.group_sequence = next_piece->sequence;
    match.group_offset = next_piece->offset;
    after.reset();
  }
  if (!call_->searched_from) call_->incomplete.clear();
  Wholeness wholeness(entries, request.whole_groups, next_piece, call_->incomplete);
  Search::Condition condition;
  if (request.logical_order || request.whole_groups || request.whole_messages || request.only_unmarked) {
    condition = [&](const Entry& entry) {
      if (request.only_unmarked && (queue_.marks.has(entry.sequence, own_marks_) ||
                                    (co_operates_ && queue_.marks.has(entry.sequence, Marks::everyone)))) {
        return false;
      }
      const GroupPlace place = entry.grouping ? entry.grouping->place : GroupPlace();
      if (request.logical_order && !continues && (place.sequence != 1 || place.offset != 0)) return false;
      return (!request.whole_groups && !request.whole_messages) || wholeness.holds_for(entry);
    };
  }
  auto found = search_.has_selector() || condition ? search(match, condition, after) : entries.first(match, after);
  // A lock hides a message from other handles only.
  if (const auto own = locked_ ? entries.at(*locked_) : EntryList::Found();
      own && (!found || own.position < found.position) && match.position.value_or(own.position) == own.position &&
      match.accepts(*own.entry) && (!condition || condition(*own.entry))) {
    found = own;
  }
  if (!found) return refuse(Reason::no_msg_available, "no message matches");
  return found;
}

EntryList::Found Getter::search(const Match& match, const Search::Condition& condition, std::optional<Position> after) {
  const auto [found, is_final] = search_.first(session_.broker(), queue_, match, condition, after);
  if (is_final) return found;
  if (!call_->searched_from) call_->searched_from = queue_.changes();
  if (!found) return yield(), EntryList::Found();
  call_->paused = true;
  queue_.load(found, resumption());
  queue_.read_ahead({.correl_id = match.correl_id}, found.position);
  return {};
}

Result<Marks::Owner> Getter::owner_of(GetRequest::Mark mark) const {
  if (mark != GetRequest::Mark::co_operative) return own_marks_;
  if (co_operates_) return Marks::everyone;
  return refuse(Reason::options_error, "{} was not opened with MQOO_CO_OP", queue_.name());
}

Status Getter::unmark(const GetRequest& request) {
  const auto owner = owner_of(request.mark);
  if (!owner) return refused(owner);
  const auto found = queue_.entries().first(request.match);
  if (!found) return refuse(Reason::no_msg_available, "no message matches");
  queue_.marks.clear(found.position.sequence, *owner);
  return {};
}

Status Getter::remove(const GetRequest& request, EntryList::Found found) {
  const bool syncpoint =
      request.syncpoint == GetRequest::Syncpoint::yes ||
      (request.syncpoint == GetRequest::Syncpoint::if_persistent && found.entry->envelope.persistent());
  bool declined = false;
  const Status removed = session_.perform(syncpoint, [&](UnitOfWork& unit) -> Status {
    declined = !request.accept(*found.entry, found.position);
    // Refused, so that it does not count towards MAXUMSGS.
    if (declined) return refuse(Reason::no_msg_available, "the message was declined");
    Entry entry = unit.take(route_.target, found.position);
    if (locked_ == found.position) locked_.reset();
    if (entry.grouping || next_to_get_) {
      unit.add({}, lifeline_.guard([this, before = next_to_get_] { next_to_get_ = before; }));
      next_to_get_ = place_after(entry);
    }
    if (entry.envelope.report_delivery) send_report(unit, entry, Report::delivery);
    if (syncpoint && entry.is_stored() && queue_.definition().harden_backout) {
      ++entry.backout_count;  // What it will be if the gateway dies before the commit.
      record_changed(unit.broker(), queue_.definition().number, entry);
      session_.await_store();
    }
    return {};
  });
  return declined ? Status() : removed;
}

void Getter::browse(const GetRequest& request, EntryList::Found found) {
  under_cursor_ = found.position;
  if (!request.accept(*found.entry, found.position)) return;  // So browsing on meets it again.
  if (request.mode != Mode::browse_under_cursor || browsed_to_ < found.position) {
    // The rest of a group may lie anywhere; the search for the next group goes on from the first piece of this one.
    if (!request.logical_order || !next_to_browse_) browsed_to_ = found.position;
    next_to_browse_ = place_after(*found.entry);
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
