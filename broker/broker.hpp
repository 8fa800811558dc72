// All the state of one queue manager. One thread owns it, so nothing here takes a lock.
#pragma once

#include "broker/committer.hpp"
#include "broker/formats.hpp"
#include "broker/ids.hpp"
#include "broker/objects/catalog.hpp"
#include "broker/pubsub/retained.hpp"
#include "broker/pubsub/subscriptions.hpp"
#include "broker/pubsub/topics.hpp"

namespace psgate::broker {

class Broker {
 public:
  // Told what happened and why, when no caller is there to be told.
  using Warn = std::function<void(std::string_view event, const Refusal& cause)>;

  Broker(Scheduler& scheduler, store::Journal& journal, const Formats& formats, Warn warn)
      : scheduler(scheduler), formats(formats), warn(std::move(warn)), committer(scheduler, journal) {}
  Broker(const Broker&) = delete;
  Broker& operator=(const Broker&) = delete;

  // Loads the store, and defines the system objects that it lacks. `name` must be that of the stored queue manager;
  // left empty, it is, or QM1 in a new store. Throws store::Failure.
  void recover(store::Store& store, const std::string& name);

  [[nodiscard]] Entry admit(Draft draft);

  Scheduler& scheduler;
  const Formats& formats;
  const Warn warn;
  Committer committer;
  Ids ids{committer};
  Catalog catalog{*this};
  Topics topics{*this};
  Subscriptions subscriptions{*this};
  Retained retained{*this};
};

}  // namespace psgate::broker
