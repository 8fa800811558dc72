// A queue of any type. Entries come and go through a UnitOfWork.
#pragma once

#include "broker/objects/definitions.hpp"
#include "broker/queues/activity.hpp"
#include "broker/queues/entry_list.hpp"
#include "broker/queues/marks.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

struct Core;
class Queue;
class UnitOfWork;
using QueuePtr = std::shared_ptr<Queue>;
using QueueView = std::shared_ptr<const Queue>;

// A get is anything that takes messages off: also an expiry, and CLEAR QLOCAL.
enum class QueueUse { put, get, refused_as_full };

// What the other members of a queue sharing group, and its prepared branches, are doing with a shared queue.
struct UseElsewhere {
  std::int32_t handles = 0, inputs = 0, outputs = 0;
  bool exclusive = false;
  std::size_t puts = 0, gets = 0;  // Uncommitted.
};

class Queue : public std::enable_shared_from_this<Queue> {
 public:
  // What the gateway itself does with a queue, as its name decides.
  enum class Role { none, administration, outbox, delay };

  Queue(Core& core, QueueDefinition definition);

  [[nodiscard]] const QueueDefinition& definition() const { return definition_; }
  [[nodiscard]] QueueDefinition describe() const;
  [[nodiscard]] const std::string& name() const { return definition_.name; }
  [[nodiscard]] bool is_temporary() const {
    return definition_.is_dynamic() && definition_.lifetime == Lifetime::temporary_dynamic;
  }
  [[nodiscard]] bool is_shared() const { return definition_.disposition == Disposition::shared; }
  [[nodiscard]] const UseElsewhere& elsewhere() const { return elsewhere_; }
  [[nodiscard]] bool deleted() const { return deleted_; }
  [[nodiscard]] Role role() const { return role_; }
  // As MQ counts it: with uncommitted puts, and without uncommitted gets.
  [[nodiscard]] std::size_t depth() const { return entries_.size() + reserved_ + elsewhere_.puts; }
  [[nodiscard]] bool has_uncommitted_gets() const { return taken_ + elsewhere_.gets > 0; }
  [[nodiscard]] std::size_t uncommitted() const {
    return taken_ + reserved_ - syncing_ - deferred_.size() + elsewhere_.puts + elsewhere_.gets;
  }
  [[nodiscard]] bool has_uncommitted_work() const { return taken_ + reserved_ + elsewhere_.puts + elsewhere_.gets > 0; }

  // Discards what has expired first or, if that is much, some of it, and hides the rest.
  [[nodiscard]] const EntryList& entries();
  // Discards nothing, and so leaves good what has been found in this task.
  [[nodiscard]] const EntryList& entries_as_they_stand() const { return entries_; }
  // Whether there is such a rest, which a search would have to step over.
  [[nodiscard]] bool is_discarding() const;
  // Calls back later, when the entry's content is in memory or, if that is damaged, the entry has been set aside.
  void load(EntryList::Found found, Task done);
  void set_locked(Position position, bool locked);
  // Counts the entries that have come back to a place that getters may have passed: backed out, or unlocked.
  [[nodiscard]] std::uint64_t comebacks() const { return comebacks_; }
  // The places of the last few, the latest last.
  [[nodiscard]] const std::vector<Position>& latest_comebacks() const { return latest_comebacks_; }
  // Rises whenever a get might end differently than before.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

  // Has some of the bodies read that a reader who asks for `match` will want after this position.
  static constexpr std::size_t furthest_ahead = 256;
  void read_ahead(const Match& match, Position after, std::size_t most_entries = furthest_ahead);

  [[nodiscard]] Status open_input(InputMode mode);
  void close_input();
  void count_handle(std::int32_t change);
  [[nodiscard]] std::int32_t open_handles() const { return open_handles_ + elsewhere_.handles; }
  void count_output(std::int32_t change) { output_handles_ += change; }
  [[nodiscard]] std::int32_t input_handles() const { return input_handles_ + elsewhere_.inputs; }
  [[nodiscard]] std::int32_t output_handles() const { return output_handles_ + elsewhere_.outputs; }
  [[nodiscard]] bool is_exclusive() const { return exclusive_ || elsewhere_.exclusive; }

  // A command queue is read first in, first out, and its reader sees entries as soon as they are committed.
  void set_command_queue(bool is_command_queue) { is_command_queue_ = is_command_queue; }
  [[nodiscard]] bool is_command_queue() const { return is_command_queue_; }

  // Calls `retry` whenever a get, for this CorrelId unless it is empty, might end differently than before.
  class Watch {
   public:
    Watch(QueuePtr queue, const CorrelId& correl_id, Task retry);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch() { queue_->watchers_.erase(key_); }

   private:
    QueuePtr queue_;
    std::pair<CorrelId, std::uint64_t> key_;
  };
  void wake_all();

  // Shows a deferred entry to getters, or discards it. False if there is none with this id.
  bool settle_deferred(const MsgId& id, bool activate);
  void activate_all_deferred();

  // Puts a stored entry back.
  void install(Entry entry);
  // Takes an entry off the queue, and tells the store nothing.
  Entry withdraw(Position position);
  void redefine(QueueDefinition definition);
  void arm(ArmedEvents events) { definition_.armed = events; }
  // For performance events, once depth() has changed.
  void note_use(QueueUse use);
  // The last get, or the last put that found the queue empty.
  [[nodiscard]] WallTime unserved_since() const { return unserved_since_; }
  void mark_deleted();
  // Their queue must be gone from the store, or have a new number.
  void discard_all();

  WallTime last_triggered{}, last_put{}, last_get{};
  mutable QueueActivity activity;  // It decides nothing, so whoever sees the queue may count and reset.
  Marks marks;
  // For each handle that is getting a group, where the next piece stands. It is here so that a backout can restore it.
  std::map<Marks::Owner, std::optional<GroupPlace>> group_cursors;
  bool retired = false;  // It goes with its last handle.

 private:
  friend class Mirror;
  friend class UnitOfWork;

  void arrive(Entry entry);
  void give_back(Entry entry, Position position);
  void insert(Entry entry, Position position);
  void forget_taken();
  [[nodiscard]] Position position_for(const Entry& entry) const;
  void note_comeback(Position position);
  void discard_expired(int at_most);
  void discard_with_report(Entry expired);
  void schedule_expiry();
  void wake(const CorrelId& correl_id);
  void retry_watchers();

  Core& core_;
  QueueDefinition definition_;
  const Role role_;
  EntryList entries_;
  std::multimap<MsgId, Entry> deferred_;
  std::size_t reserved_ = 0;  // Put, and not yet visible;
  std::size_t syncing_ = 0;   // of those, committed.
  std::size_t taken_ = 0;
  UseElsewhere elsewhere_;
  std::uint64_t comebacks_ = 0, changes_ = 0;
  std::vector<Position> latest_comebacks_;
  std::int32_t input_handles_ = 0, output_handles_ = 0, open_handles_ = 0;
  bool exclusive_ = false, deleted_ = false, is_command_queue_ = false;

  std::map<std::pair<CorrelId, std::uint64_t>, Task> watchers_;
  std::uint64_t watches_started_ = 0;
  std::set<CorrelId> woken_;  // Besides those who take anything.
  bool is_waking_ = false;
  Timer expiry_timer_;
  WallTime next_expiry_ = never;
  WallTime unserved_since_;
};

}  // namespace psgate::broker
