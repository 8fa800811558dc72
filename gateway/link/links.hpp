// Keeps a worker for each queue of each link that is defined.
#pragma once

#include <list>

#include "broker/broker.hpp"
#include "gateway/events/events.hpp"
#include "gateway/link/status.hpp"
#include "gateway/runtime/threads.hpp"

namespace psgate::gateway::link {

class Worker;

class Links {
 public:
  Links(events::Events& events, Post post);
  ~Links();

  [[nodiscard]] std::vector<LinkStatus> status() const;
  // Its worker acts on the verdict when it next connects.
  void resolve(const LinkStatus& in_doubt, Verdict verdict);

 private:
  void refresh();

  broker::Broker& broker_;
  events::Events& events_;
  const Post post_;
  std::list<Worker> workers_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::link
