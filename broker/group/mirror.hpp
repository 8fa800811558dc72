// The shared queues as this member knows them. Each is an ordinary Queue, which shows the entries that are to be had
// here, so matching, priority, browsing and waiting work as on any other.
#pragma once

#include <unordered_map>

#include "broker/group/group.hpp"
#include "broker/queues/routing.hpp"
#include "broker/steps.hpp"

namespace psgate::broker {

// What one member is doing with one queue. Its `fields` list is part of the group's format.
struct MemberUse {
  std::int32_t handles = 0, inputs = 0, outputs = 0;
  bool exclusive = false;
  std::size_t puts = 0;  // Uncommitted; rounded down unless the queue is nearly full.

  friend bool operator==(const MemberUse&, const MemberUse&) = default;
  static void fields(auto& self, auto& io) { io(self.handles, self.inputs, self.outputs, self.exclusive, self.puts); }
};

// Entries go by their queue's name, so one that was put as its queue was being deleted is there for the next of that
// name.
struct SharedQueue {
  std::string name;
  std::optional<QueueDefinition> definition;
  QueuePtr queue;                           // Null if it is not defined, or this member has its own of that name.
  std::map<std::string, MemberUse> others;  // By key.
  MemberUse announced;
  std::size_t entries = 0, prepared_puts = 0, held = 0;
  std::uint64_t newest = 0;  // The highest sequence number that has been shown.
};

struct SharedEntry {
  enum class State {
    free,
    claimed,    // For this member, any of whose consumers may take it.
    taken,      // By a unit of work here.
    preparing,  // By a branch here, although the store may still say that this member holds it.
    held,       // By another member, or by a prepared branch.
    put_by_branch,
    contended,  // Another member was changing it during the last exchange.
    expired,
    set_aside,
  };

  SharedQueue* home;
  Entry entry;
  State state = State::set_aside;
  std::optional<Position> shown_at;
  std::weak_ptr<void> keeper;  // While a consumer is counting on the claim.

  [[nodiscard]] std::uint64_t id() const { return entry.message->number(); }
};

class Mirror {
 public:
  using State = SharedEntry::State;

  Mirror(Core& core, Group& group) : core_(core), group_(group) {}

  // What the store says.
  void follow(const std::string& key, const std::string& record);
  void follow(const store::GroupNews::Entry& news);

  // Null if it has gone.
  [[nodiscard]] SharedEntry* find(std::uint64_t id);
  // Also shows or hides it.
  void move(SharedEntry& shared, State state);
  // For one whose body could not be read: it has gone, or else is set aside. Calls back when it is known which.
  void doubt(const Entry& entry, const Error& cause, Task done);

  // What is done here.
  void define(const QueueDefinition& definition);
  void note_deleted(const Queue& queue);
  // The caller empties the Queue.
  void clear(const Queue& queue);
  // Fails for a queue of this member's own that has the name of a shared one.
  [[nodiscard]] Status check_unique(const Queue& queue) const;
  [[nodiscard]] Status check_unique(const Route& route) const;
  [[nodiscard]] Status check_put(const Queue& queue, const Entry& entry) const;
  void reserve(const Queue& queue, const Entry& entry);
  void unreserve(const Queue& queue, const Entry& entry);
  // Commits it or, given a branch, prepares it.
  void store(const steps::Put& put, const std::string& branch);
  // The get is no longer this member's to commit.
  static void hand_over(const steps::Take& take) { take.queue->forget_taken(); }

  // The others are told after the next exchange, so that none finds a queue closed before its messages are back.
  void note_use(const Queue& queue);
  [[nodiscard]] bool has_use_to_announce() const { return !used_.empty(); }
  void begin_exchange();
  void end_exchange();

 private:
  [[nodiscard]] SharedQueue& named(const std::string& name);
  void install(SharedQueue& shared);
  void hide_all(SharedQueue& shared);
  void show(SharedEntry& shared);
  static void hide(SharedEntry& shared);
  [[nodiscard]] static std::size_t puts_to_announce(const Queue& queue);
  void add_up(SharedQueue& shared);
  void announce(SharedQueue& shared, MemberUse use);
  void set_aside(std::string_view queue, std::uint64_t id, const Error& cause);

  Core& core_;
  Group& group_;
  std::map<std::string, SharedQueue> queues_;
  std::unordered_map<std::uint64_t, SharedEntry> entries_;
  std::set<SharedQueue*> used_;
  std::vector<std::pair<SharedQueue*, MemberUse>> announcing_;
  std::size_t unstored_bytes_ = 0;

  // The puts of one batch, which count towards their queues' depths until the mirror has them.
  struct Storing {
    std::map<QueuePtr, std::size_t> puts;
    std::size_t bytes = 0;
  };
  std::map<Ticket, Storing> storing_;
  Ticket stored_to_ = 0, mirrored_to_ = 0;  // The second is as of the start of the exchange under way.
  Lifeline lifeline_;
};

}  // namespace psgate::broker
