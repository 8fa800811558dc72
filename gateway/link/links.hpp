// Keeps a flow for each queue of each link that is defined.
#pragma once

#include <list>

#include "gateway/link/flow.hpp"

namespace psgate::gateway::link {

class Links {
 public:
  Links(broker::Broker& broker, Post post);

  [[nodiscard]] std::list<Flow>& flows() { return flows_; }

 private:
  void refresh();

  broker::Broker& broker_;
  const Post post_;
  std::list<Flow> flows_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::link
