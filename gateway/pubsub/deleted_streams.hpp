// As in V6, a stream whose queue has been deleted loses its registrations, and the administration stream says so.
#pragma once

#include "gateway/pubsub/announcer.hpp"

namespace psgate::gateway {

// Acts only under PSMODE(ENABLED), so a queue can be defined anew meanwhile without loss.
class DeletedStreams {
 public:
  DeletedStreams(broker::Broker& broker, Announcer& announcer);

 private:
  void look();
  void sweep();

  broker::Broker& broker_;
  Announcer& announcer_;
  std::set<std::string> known_, deleted_;
  broker::Timer next_sweep_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway
