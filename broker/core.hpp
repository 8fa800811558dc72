// What stands behind a Broker: the parts that it is made of, each free to use the others.
#pragma once

#ifndef PSGATE_INSIDE_BROKER
#error "Outside broker/, use a Broker."
#endif

#include "broker/body_cache.hpp"
#include "broker/broker.hpp"
#include "broker/group/group.hpp"
#include "broker/ids.hpp"
#include "broker/pubsub/delivery_pool.hpp"
#include "broker/pubsub/outbox.hpp"

namespace psgate::broker {

class Session;

struct Core {
  // Once it is stopping, nothing may move a message.
  enum class Phase { running, quiescing, stopping };

  Core(Scheduler& scheduler, const Storage& storage, const Formats& formats, Warn warn, Limits limits)
      : scheduler(scheduler),
        formats(formats),
        warn(std::move(warn)),
        limits(limits),
        committer(scheduler, storage.journal),
        bodies(scheduler, committer, storage.overflow, storage.body_memory) {}
  Core(const Core&) = delete;
  Core& operator=(const Core&) = delete;
  ~Core() { bodies.close(); }

  // Counts and logs a damaged message, which its finder has taken out of use. The store keeps it for `psgate repair`.
  void note_set_aside(std::string_view what, const Error& cause) {
    ++statistics.set_aside;
    warn(fmt::format("{} is set aside, and `psgate repair` can save what is left of it", what), cause);
  }

  Scheduler& scheduler;
  const Formats& formats;
  const Warn warn;
  const Limits limits;
  Committer committer;
  BodyCache bodies;
  DeliveryPool deliveries;
  Ids ids{committer};
  Catalog catalog{*this};
  std::unique_ptr<Group> group;  // Null without one. It outlasts the parts that have units of work.
  Topics topics{*this};
  Subscriptions subscriptions{*this};
  Publishers publishers{*this};
  std::function<void(const RollChange&)> on_roll_change;
  std::function<void(const Queue&, QueueUse)> on_queue_use;
  std::function<void(const Entry&)> on_publication;
  Retained retained{*this};
  Outbox outbox{*this};
  Authorities authorities{*this};
  Checkpoints checkpoints{committer};
  Branches branches{*this};
  Statistics statistics;
  std::map<SessionId, Session*> sessions;
  Phase phase = Phase::running;
};

// Every queue is made to be changed. Only those outside the broker must see it as constant.
[[nodiscard]] inline Queue& editable(const Queue& queue) { return const_cast<Queue&>(queue); }
[[nodiscard]] inline QueuePtr editable(QueueView queue) { return std::const_pointer_cast<Queue>(std::move(queue)); }

// See Broker for these two.
void recover(Core& core, store::Store& store, const std::string& name);
void keep_non_persistent(Core& core, Task done);

}  // namespace psgate::broker
