// What NPMCLASS(HIGH) keeps when the gateway stops.
#include "broker/core.hpp"

#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

// Each leaves its queue as it is recorded, so that nothing can take it afterwards and leave the record behind.
class Keeper : public std::enable_shared_from_this<Keeper> {
 public:
  Keeper(Core& core, Task done) : core_(core), done_(std::move(done)) {
    for (const auto& [name, queue] : core.catalog.queues()) {
      if (queue->definition().npm_class == NpmClass::high && !queue->is_temporary() && !queue->is_shared()) {
        queues_.push_back(queue);
      }
    }
  }

  void proceed() {
    const Task again = [self = shared_from_this()] { self->proceed(); };
    for (Turn turn(core_.scheduler); !queues_.empty();) {
      Queue& queue = *queues_.back();
      const auto next = queue.entries().first({}, after_);
      if (!next) {
        queues_.pop_back();
        after_.reset();
        continue;
      }
      if (!next.entry->is_stored()) {
        if (!next.entry->message->in_memory()) return queue.load(next, again);
        queue.read_ahead({}, next.position);
        keep(queue, next);
      }
      after_ = next.position;
      if (!turn.is_over()) continue;
      return core_.committer.when_synced(core_.committer.latest(),
                                         [&core = core_, again] { core.scheduler.soon(again); });
    }
    if (lost_ > 0) {
      core_.warn(fmt::format("{} non-persistent message(s) were not kept, despite NPMCLASS(HIGH)", lost_),
                 {Reason::q_space_not_available, "the store is full"});
    }
    done_();
  }

 private:
  void keep(Queue& queue, EntryList::Found found) {
    if (core_.committer.room() < space_for(found.entry->message->size())) return void(++lost_);
    Entry entry = queue.withdraw(found.position);
    entry.kept = true;
    core_.bodies.count_stored_entry(*entry.message);
    record_changed(core_, queue.definition().number, entry);
  }

  Core& core_;
  Task done_;
  std::vector<QueuePtr> queues_;
  std::optional<Position> after_;
  std::size_t lost_ = 0;
};

}  // namespace

void keep_non_persistent(Core& core, Task done) {
  // Entries that are being synced are not on their queues yet.
  core.committer.when_synced(core.committer.latest(), [&core, done = std::move(done)] {
    core.scheduler.soon([keeper = std::make_shared<Keeper>(core, done)] { keeper->proceed(); });
  });
}

}  // namespace psgate::broker
