// All the state of one queue manager. One thread owns it, so nothing here takes a lock.
#pragma once

#include "broker/bodies.hpp"
#include "broker/committer.hpp"
#include "broker/formats.hpp"
#include "broker/ids.hpp"
#include "broker/limits.hpp"
#include "broker/notes.hpp"
#include "broker/objects/catalog.hpp"
#include "broker/pubsub/delivery_pool.hpp"
#include "broker/pubsub/outbox.hpp"
#include "broker/pubsub/retained.hpp"
#include "broker/pubsub/subscriptions.hpp"
#include "broker/pubsub/topics.hpp"
#include "broker/security/authorities.hpp"
#include "broker/statistics.hpp"

namespace psgate::broker {

class Session;

struct Storage {
  store::Journal& journal;
  store::Journal& overflow;  // For the non-persistent messages that memory cannot hold.
  std::size_t body_memory = SIZE_MAX;
};

class Broker {
 public:
  // Told what happened and why, when no caller is there to be told.
  using Warn = std::function<void(std::string_view event, const Refusal& cause)>;

  Broker(Scheduler& scheduler, const Storage& storage, const Formats& formats, Warn warn, Limits limits = {})
      : scheduler(scheduler),
        formats(formats),
        warn(std::move(warn)),
        limits(limits),
        committer(scheduler, storage.journal),
        bodies(scheduler, committer, storage.overflow, storage.body_memory) {}
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;
  ~Broker() { bodies.close(); }

  // Loads the store, and defines the system objects that it lacks. `name` must be that of the stored queue manager;
  // left empty, it is, or QM1 in a new store. Throws store::Failure.
  void recover(store::Store& store, const std::string& name);

  // Counts and logs a damaged message, which its finder has taken out of use. The store keeps it for `psgate repair`.
  void note_set_aside(std::string_view what, const Refusal& cause);

  // Ends every wait for a message, now and from now on.
  void quiesce();
  [[nodiscard]] bool quiescing() const { return quiescing_; }
  // Fails once it is quiescing.
  [[nodiscard]] Status check_running() const;
  // The last act of a clean stop: records the non-persistent messages of NPMCLASS(HIGH) queues, and calls back.
  void keep_non_persistent(Task done);
  // From then on, nothing may move a message.
  [[nodiscard]] bool stopping() const { return stopping_; }

  Scheduler& scheduler;
  const Formats& formats;
  const Warn warn;
  const Limits limits;
  Committer committer;
  Bodies bodies;
  DeliveryPool deliveries;
  Ids ids{committer};
  Catalog catalog{*this};
  Topics topics{*this};
  Subscriptions subscriptions{*this};
  Retained retained{*this};
  Outbox outbox{*this};
  Authorities authorities{*this};
  Notes notes{committer};
  Statistics statistics;
  std::map<SessionId, Session*> sessions;

 private:
  bool quiescing_ = false, stopping_ = false;
};

}  // namespace psgate::broker
