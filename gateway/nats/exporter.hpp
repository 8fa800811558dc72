// Empties the outbox into JetStream, and gives plain subscribers their copies.
#pragma once

#include <deque>

#include "broker/queues/consumer.hpp"
#include "gateway/nats/directory.hpp"
#include "gateway/nats/records.hpp"
#include "gateway/nats/subjects.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::nats {

// One message is in flight at a time, and always holds the oldest entries. So however often one is sent again, each
// record first appears in the stream after all that came before it.
class Exporter {
 public:
  // Throws std::runtime_error if the outbox cannot be opened.
  Exporter(broker::Broker& broker, Bus& bus, const Directory& directory);
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  ~Exporter() { broker_.administration().share_topics(nullptr); }

  [[nodiscard]] std::size_t backlog() const { return outbox_.queue().depth(); }
  // Offers its retained publications to those who have come to be within their reach.
  void on_topology();

 private:
  struct PlainCopy {
    Message message;
    std::vector<std::string> subjects;
  };
  struct Load {
    std::vector<broker::Position> entries;
    std::optional<Path> path;
    std::deque<std::string> messages;  // Several only for one long record.
    std::vector<PlainCopy> plain_copies;
    std::uint64_t id = 0;
  };

  [[nodiscard]] bool may_send() const { return bus_.connected() && directory_.is_current(); }
  void proceed();
  void gather(broker::Consumer::Batch oldest);
  [[nodiscard]] std::string record_of(const broker::Entry& entry) const;
  void add(const broker::Entry& entry, broker::Position position);
  void cut_up(std::uint64_t sequence, std::string_view record, std::size_t room);
  void send();
  void finish();
  void retry(std::string problem);

  broker::Broker& broker_;
  Bus& bus_;
  const Directory& directory_;
  broker::Consumer outbox_;
  Load load_;
  std::string routes_;  // As they were when the retained publications were last offered.
  log::Throttle log_;
  broker::Timer pause_;
  broker::Lifeline lifeline_;
};

}  // namespace psgate::gateway::nats
