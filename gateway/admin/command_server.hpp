// Serves the PCF commands on SYSTEM.ADMIN.COMMAND.QUEUE, each with the authority of whoever put it.
#pragma once

#include <list>

#include "broker/queues/consumer.hpp"
#include "codec/md.hpp"
#include "gateway/admin/context.hpp"

namespace psgate::gateway::admin {

// Commands run in order. Their responses are sent once what they changed is synced, and as fast as each reader takes
// them.
class CommandServer {
 public:
  explicit CommandServer(Context& gateway);
  ~CommandServer();

 private:
  class Responder;

  [[nodiscard]] broker::Consumer::Choice choose();
  [[nodiscard]] bool make_room();
  [[nodiscard]] bool has_the_group();
  void serve(broker::Position position);
  void run(const broker::Entry& command, const codec::Md& md);

  Context& gateway_;
  broker::Consumer consumer_;
  std::list<Responder> responders_;
};

}  // namespace psgate::gateway::admin
