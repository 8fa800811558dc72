// MQGET for one handle: its browse cursor, its lock, and its place in a group.
#pragma once

#include "broker/queues/routing.hpp"
#include "broker/queues/search.hpp"
#include "broker/queues/segments.hpp"
#include "broker/session.hpp"

namespace psgate::broker {

struct GetRequest {
  enum class Mode { get, get_under_cursor, browse_first, browse_next, browse_under_cursor, unlock, unmark };
  enum class Mark { none, for_handle, co_operative };
  enum class Syncpoint { no, yes, if_persistent };

  Mode mode = Mode::get;
  Match match;
  Duration wait{0};
  Syncpoint syncpoint = Syncpoint::no;
  bool lock = false;
  Mark mark = Mark::none;  // That a browse sets, or that is to be cleared.
  bool only_unmarked = false;
  bool logical_order = false, whole_groups = false, whole_messages = false;
  bool fail_if_quiescing = false;
  // If set, is asked to set aside the memory for a message of this size, or 0. If it cannot, it calls `retry` later.
  std::function<bool(std::size_t size, Task retry)> reserve;
  // If set, a message is got only with all its segments. This is shown them in order, before the next two are shown the
  // first, and says how many of them it can join. The others stay.
  std::function<std::size_t(std::span<const EntryList::Found>)> join;
  // If set, may have slow work done on the message elsewhere. Then it says no, and calls `retry` when that is done.
  std::function<bool(const Entry&, Task retry)> prepare;
  // Is shown the message before anything happens to it. False leaves it where it is: it does not fit the buffer.
  std::function<bool(const Entry&, Position)> accept;

  [[nodiscard]] bool needs_browse() const { return mode != Mode::get; }
  [[nodiscard]] bool removes() const { return mode == Mode::get || mode == Mode::get_under_cursor; }
  [[nodiscard]] bool has_condition() const {
    return logical_order || whole_groups || whole_messages || join || only_unmarked;
  }
  [[nodiscard]] bool is_under_syncpoint(const Entry& entry) const {
    return syncpoint == Syncpoint::yes || (syncpoint == Syncpoint::if_persistent && entry.envelope.persistent());
  }
};

class Getter {
 public:
  using Done = std::function<void(Status)>;

  // One that co-operates heeds the marks of all who do.
  Getter(Session& session, Route route, Selector selector, bool co_operates);
  Getter(const Getter&) = delete;
  Getter& operator=(const Getter&) = delete;
  ~Getter();

  // Calls `done` once, now or later, unless the getter is destroyed first. Success means that `accept` was called.
  // A get that is under way is cancelled.
  void get(GetRequest request, Done done);
  // Forgets any get that is under way. It has taken nothing.
  void cancel();
  // Makes any such get fail now.
  void interrupt(Error cause);

 private:
  struct Call {
    GetRequest request;
    Done done;
    bool is_searching = false;        // A pass over the queue has taken more than one turn.
    std::set<GroupPlace> incomplete;  // The groups and messages that this pass has found to be so.
    Segments segments;                // If the request joins them.
  };

  [[nodiscard]] Status check_may_get() const;
  [[nodiscard]] Result<Consumer::Choice> choose();
  [[nodiscard]] Result<Consumer::Choice> find(const GetRequest& request);
  [[nodiscard]] Status choose_segments(EntryList::Found first);
  [[nodiscard]] std::span<const EntryList::Found> pieces_of(const EntryList::Found& first) const;
  [[nodiscard]] bool is_ready_for(EntryList::Found found);
  [[nodiscard]] Status on_wait();
  [[nodiscard]] Status apply(const GetRequest& request, EntryList::Found found);
  [[nodiscard]] Status remove(const GetRequest& request, EntryList::Found found);
  void take(UnitOfWork& unit, Position position, bool syncpoint);
  void browse(const GetRequest& request, EntryList::Found found);
  [[nodiscard]] Result<Marks::Owner> owner_of(GetRequest::Mark mark) const;
  [[nodiscard]] std::optional<GroupPlace> next_to_get() const;
  void finish(Status status);
  void unlock();

  Session& session_;
  Route route_;
  Queue& queue_;
  Search search_;
  const bool co_operates_;
  const Marks::Owner id_;
  std::optional<Position> browsed_to_, under_cursor_, locked_;
  std::optional<GroupPlace> next_to_browse_;  // Set while inside a group.
  std::optional<Call> call_;
  Consumer consumer_;
};

}  // namespace psgate::broker
