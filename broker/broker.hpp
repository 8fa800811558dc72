// One queue manager's state, as the rest of the program may see it. One thread owns it, so nothing here takes a lock.
//
// Messages go in through a Handle or a Transaction, and come out through a Handle or a Consumer. Objects change
// through administration(). All else is a view.
#pragma once

#include "broker/administration.hpp"
#include "broker/checkpoints.hpp"
#include "broker/formats.hpp"
#include "broker/limits.hpp"
#include "broker/objects/catalog.hpp"
#include "broker/pubsub/publishers.hpp"
#include "broker/pubsub/retained.hpp"
#include "broker/pubsub/subscriptions.hpp"
#include "broker/pubsub/topics.hpp"
#include "broker/security/authorities.hpp"
#include "broker/statistics.hpp"
#include "broker/xa/branches.hpp"

namespace psgate::broker {

class Group;
namespace store {
class GroupStore;
}

struct Storage {
  store::Journal& journal;
  store::Journal& overflow;  // For the non-persistent messages that memory cannot hold.
  std::size_t body_memory = SIZE_MAX;
};

// Is told what happened and why, when no caller is there to be told.
using Warn = std::function<void(std::string_view event, const Error& cause)>;

class Broker {
 public:
  Broker(Scheduler& scheduler, const Storage& storage, const Formats& formats, Warn warn, Limits limits = {});
  ~Broker();

  // Loads the store, and defines the system objects that it lacks. `name` must be that of the stored queue manager;
  // left empty, it is, or QM1 in a new store. Throws store::Failure.
  void recover(store::Store& store, const std::string& name);
  // Straight after that: loads the shared queues. With null, it checks that the store can do without the group that it
  // was last in, if any. Throws store::Failure.
  void join(store::GroupStore* group);
  // As it starts to serve. A store that is served with no group has left the one that it was in.
  void confirm_membership();
  // Null unless it is a member of a queue sharing group.
  [[nodiscard]] Group* group() const;
  // Ends every wait for a message, now and from now on.
  void quiesce();
  [[nodiscard]] bool quiescing() const;
  // Fails once it is quiescing.
  [[nodiscard]] Status check_running() const;
  // The last act of a clean stop: records the non-persistent messages of NPMCLASS(HIGH) queues, and calls back.
  void keep_non_persistent(Task done);

  [[nodiscard]] Administration administration() { return Administration(*core_); }
  [[nodiscard]] Checkpoints& checkpoints();

  [[nodiscard]] const Catalog& catalog() const;
  [[nodiscard]] const Topics& topics() const;
  [[nodiscard]] const Subscriptions& subscriptions() const;
  [[nodiscard]] const Publishers& publishers() const;
  [[nodiscard]] const Retained& retained() const;
  [[nodiscard]] const Authorities& authorities() const;
  [[nodiscard]] const Branches& branches() const;
  [[nodiscard]] const Statistics& statistics() const;
  [[nodiscard]] bool has_session(SessionId session) const;
  // What a getter could see, and so nothing that has expired.
  [[nodiscard]] const EntryList& entries_on(const Queue& queue) const;
  [[nodiscard]] Duration age_of_oldest(const Queue& queue) const;
  // Calls back later, with the content in memory unless it cannot be read.
  void load(MessagePtr message, std::function<void(const Status&)> done) const;
  // In bytes: what the store can still take, and what the bodies in memory take.
  [[nodiscard]] std::int64_t store_room() const;
  [[nodiscard]] std::size_t body_memory() const;

  // Soon after a queue, a namelist, a topic, a link, a mediation or the queue manager has changed.
  void on_catalog_change(Task listener);
  // These two have one listener each, or none. The first is told of each subscription that comes or goes, be it only
  // for a moment; the second, how long each group of changes took to store.
  void on_subscription_change(std::function<void(const Subscription&, bool comes)> listener);
  void on_commit(std::function<void(SteadyTime::duration)> listener);
  // As the first of those, for the subscriptions under $SYS/MQ.
  void on_system_subscription(std::function<void(const Subscription&, bool comes)> listener);
  // Has one listener, or none, which is called from inside the broker and must only take note.
  void on_roll_change(std::function<void(const RollChange&)> listener);
  // The same. It is called only while PERFMEV is enabled, and may also arm the queue's events and reset its counters.
  void on_queue_use(std::function<void(const Queue&, QueueUse)> listener);
  // The same. It is shown each publication as it is committed, with its whole topics. Its content may not be in memory.
  void on_publication(std::function<void(const Entry&)> listener);
  // These two call back at once if they can: when all that has been done so far is synced, and when the bodies in
  // memory are within their limit.
  void when_stored(Task task);
  void when_memory_allows(Task task);

  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }
  void warn(std::string_view event, const Error& cause) const;
  // Never the same twice, even across a crash.
  [[nodiscard]] std::uint64_t next_number();
  // In the layout of a MsgId.
  [[nodiscard]] std::array<std::uint8_t, 24> id_of(std::uint64_t number) const;
  [[nodiscard]] std::array<std::uint8_t, 24> next_id() { return id_of(next_number()); }

  // Of no use outside broker/, where the type is incomplete.
  [[nodiscard]] Core& core() const { return *core_; }

 private:
  Scheduler& scheduler_;
  std::unique_ptr<Core> core_;
};

}  // namespace psgate::broker
