// The unit of work of a sending end. It outlasts the connection, and a restart, while it is in doubt.
#pragma once

#include "broker/queues/consumer.hpp"
#include "broker/session.hpp"
#include "gateway/network/sync_records.hpp"

namespace psgate::gateway::network {

// Its messages are uncommitted gets, as in MQ: nobody else can get them, and they neither expire nor lose their place.
class OutboundBatch {
 public:
  // Takes the messages again that the channel's record holds in doubt.
  OutboundBatch(broker::Broker& broker, const broker::ChannelDefinition& channel);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool is_in_doubt() const { return is_in_doubt_; }
  [[nodiscard]] const std::string& queue() const { return queue_; }
  [[nodiscard]] broker::Session& session() { return session_; }

  void take(broker::Consumer& from, broker::Position position);
  // Once this is stored, the other end may be asked to commit.
  void put_in_doubt(const Luwid& luwid, std::int32_t last_sequence);
  // For one that is in doubt.
  void commit();
  void back_out();

 private:
  void settle(bool is_committed);

  const SyncRecords records_;
  broker::Session session_;
  std::string queue_;
  std::vector<std::uint64_t> entries_;
  bool is_in_doubt_ = false;
};

}  // namespace psgate::gateway::network
