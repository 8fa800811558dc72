#include "broker/queues/getter.hpp"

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
  Wholeness(const EntryList& entries, bool of_group, const std::optional<GroupPlace>& next_piece)
      : entries_(entries), of_group_(of_group) {
    // The handle has had the first pieces of this one, so their absence means nothing.
    if (next_piece && (of_group || next_piece->offset > 0)) verdicts_[start_of(*next_piece)] = true;
  }

  bool holds_for(const Entry& entry) {
    if (!entry.grouping) return true;
    const GroupPlace start = start_of(entry.grouping->place);
    const auto [verdict, is_new] = verdicts_.try_emplace(start, false);
    if (is_new) {
      const auto first = entries_.first({.group_id = start.id, .group_sequence = start.sequence, .group_offset = 0});
      verdict->second = first && entries_.has_rest_of(*first.entry, of_group_);
    }
    return verdict->second;
  }

 private:
  [[nodiscard]] GroupPlace start_of(const GroupPlace& place) const {
    return {place.id, of_group_ ? 1 : place.sequence, 0};
  }

  const EntryList& entries_;
  bool of_group_;
  std::map<GroupPlace, bool> verdicts_;
};

}  // namespace

Getter::Getter(Session& session, Route route, Selector selector, bool co_operates)
    : session_(session),
      route_(std::move(route)),
      queue_(*route_.target),
      co_operates_(co_operates),
      own_marks_(session.broker().ids.next()),
      timeout_(session.broker().scheduler) {
  if (!selector.takes_all()) selection_.emplace(std::move(selector));
}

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
  if (!is_empty_handed(status) || !call_->may_wait) return finish(std::move(status));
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

bool Getter::pause_for(const MessagePtr& message) {
  const auto& reserve = call_->request.reserve;
  if (reserve && !reserve(message->size(), call_->lifeline->guard([this] { resume(); }))) return true;
  if (message->in_memory()) return false;
  load(message);
  return true;
}

void Getter::load(const MessagePtr& message) {
  session_.broker().bodies.load(
      message, call_->lifeline->guard([this](const Status& loaded) { loaded ? resume() : finish(loaded); }));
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
  call_->paused = pause_for(found->entry->message);
  if (call_->paused) return {};
  read_ahead(request.match, found->position);
  if (request.removes()) return remove(request, *found);
  browse(request, *found);
  return {};
}

Result<EntryList::Found> Getter::find(const GetRequest& request) {
  const EntryList& entries = queue_.entries();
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
  Wholeness wholeness(entries, request.whole_groups, next_piece);
  if (request.logical_order || request.whole_groups || request.whole_messages || request.only_unmarked) {
    match.also = [&](const Entry& entry) {
      if (request.only_unmarked && (queue_.marks.has(entry.sequence, own_marks_) ||
                                    (co_operates_ && queue_.marks.has(entry.sequence, Marks::everyone)))) {
        return false;
      }
      const GroupPlace place = entry.grouping ? entry.grouping->place : GroupPlace();
      if (request.logical_order && !continues && (place.sequence != 1 || place.offset != 0)) return false;
      if ((request.whole_groups || request.whole_messages) && !wholeness.holds_for(entry)) return false;
      return !request.match.also || request.match.also(entry);
    };
  }
  auto found = selection_ ? first_selected(match, after) : entries.first(match, after);
  // A lock hides a message from other handles only.
  if (const auto own = locked_ ? entries.at(*locked_) : EntryList::Found();
      own && (!found || own.position < found.position) && match.position.value_or(own.position) == own.position &&
      match.accepts(*own.entry)) {
    found = own;
  }
  if (!found) return refuse(Reason::no_msg_available, "no message matches");
  return found;
}

EntryList::Found Getter::first_selected(const Match& match, std::optional<Position> after) {
  const auto [found, judged] = selection_->first(session_.broker(), queue_, match, after);
  if (judged) {
    if (match.also) selection_->start_again();
    return found;
  }
  call_->paused = true;
  load(found.entry->message);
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
    if (syncpoint && entry.envelope.persistent() && queue_.definition().harden_backout) {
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
