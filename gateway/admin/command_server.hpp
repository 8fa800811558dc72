// Serves the PCF commands on SYSTEM.ADMIN.COMMAND.QUEUE, each with the authority of whoever put it.
#pragma once

#include <list>

#include "codec/md.hpp"
#include "gateway/clients.hpp"

namespace psgate::gateway::admin {

// Commands run in order. Their responses are sent once what they changed is synced, and as fast as each reader takes
// them.
class CommandServer {
 public:
  explicit CommandServer(Clients& clients);
  ~CommandServer();

 private:
  class Responder;

  void read();
  [[nodiscard]] bool make_room();
  void run(const broker::Entry& command, const codec::Md& md);

  Clients& clients_;
  broker::QueuePtr queue_;
  broker::Queue::Watch watch_;
  std::list<Responder> responders_;
  bool loading_ = false;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::admin
