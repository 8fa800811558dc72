#include "broker/broker.hpp"

#include "broker/ledger.hpp"

namespace psgate::broker {
namespace {

// Each leaves its queue as it is recorded, so that nothing can take it afterwards and leave the record behind.
class Keeper : public std::enable_shared_from_this<Keeper> {
 public:
  Keeper(Broker& broker, Task done) : broker_(broker), done_(std::move(done)) {
    for (const auto& [name, queue] : broker.catalog.queues()) {
      if (queue->definition().npm_class == NpmClass::high && !queue->is_temporary()) queues_.push_back(queue);
    }
  }

  void proceed() {
    const Task again = [self = shared_from_this()] { self->proceed(); };
    for (Turn turn(broker_.scheduler); !queues_.empty();) {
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
      return broker_.committer.when_synced(broker_.committer.latest(),
                                           [&broker = broker_, again] { broker.scheduler.soon(again); });
    }
    if (lost_ > 0) {
      broker_.warn(fmt::format("{} non-persistent message(s) were not kept, despite NPMCLASS(HIGH)", lost_),
                   {Reason::q_space_not_available, "the store is full"});
    }
    done_();
  }

 private:
  void keep(Queue& queue, EntryList::Found found) {
    if (broker_.committer.room() < space_for(found.entry->message->size())) return void(++lost_);
    Entry entry = queue.withdraw(found.position);
    entry.kept = true;
    broker_.bodies.count_stored_entry(*entry.message);
    record_changed(broker_, queue.definition().number, entry);
  }

  Broker& broker_;
  Task done_;
  std::vector<QueuePtr> queues_;
  std::optional<Position> after_;
  std::size_t lost_ = 0;
};

}  // namespace

void Broker::note_set_aside(std::string_view what, const Refusal& cause) {
  ++statistics.set_aside;
  warn(fmt::format("{} is set aside, and `psgate repair` can save what is left of it", what), cause);
}

void Broker::keep_non_persistent(Task done) {
  stopping_ = true;
  // Entries that are being synced are not on their queues yet.
  committer.when_synced(committer.latest(), [this, done = std::move(done)] {
    scheduler.soon([keeper = std::make_shared<Keeper>(*this, done)] { keeper->proceed(); });
  });
}

void Broker::quiesce() {
  quiescing_ = true;
  for (const auto& [name, queue] : catalog.queues()) queue->wake_all();
}

Status Broker::check_running() const {
  return quiescing_ ? refuse(Reason::q_mgr_quiescing, "the queue manager is being stopped") : Status();
}

}  // namespace psgate::broker
