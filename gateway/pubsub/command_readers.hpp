// The queued publish/subscribe interface: a reader on the control queue and on each stream queue.
#pragma once

#include "gateway/pubsub/deleted_streams.hpp"
#include "gateway/pubsub/processing.hpp"

namespace psgate::gateway {

// Follows PSMODE and the stream namelist as they change.
class CommandReaders {
 public:
  CommandReaders(events::Events& events, CommandCounts& counts);
  ~CommandReaders();

 private:
  class Reader;

  void refresh();
  [[nodiscard]] bool must_wait(const broker::Entry& command) const;
  void wake_all();

  broker::Broker& broker_;
  events::Events& events_;
  CommandCounts& counts_;
  Announcer announcer_{broker_, [this] { wake_all(); }};
  DeletedStreams deleted_streams_{broker_, announcer_};
  std::map<broker::QueueView, std::unique_ptr<Reader>> readers_;
  const Reader* control_reader_ = nullptr;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway
