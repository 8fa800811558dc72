#include "gateway/network/outbound_batch.hpp"

#include "broker/transaction.hpp"

namespace psgate::gateway::network {

OutboundBatch::OutboundBatch(broker::Broker& broker, const broker::ChannelDefinition& channel)
    : records_(broker.checkpoints(), channel), session_(broker, broker::Principal::queue_manager()) {
  const SyncRecord record = records_.with();
  is_in_doubt_ = record.is_in_doubt();
  queue_ = record.doubt.queue;
  const broker::QueueView queue = broker.catalog().queue(queue_);
  if (!queue) return;
  broker::Consumer consumer(broker, queue);
  // The non-persistent ones are gone. The places of the others depend on MSGDLVSQ, which may have changed.
  for (const std::uint64_t sequence : record.doubt.entries) {
    for (broker::Position place{0, sequence}; place.lateness <= broker::highest_priority; ++place.lateness) {
      if (queue->entries_as_they_stand().at(place)) take(consumer, place);
    }
  }
}

void OutboundBatch::take(broker::Consumer& from, broker::Position position) {
  if (entries_.empty()) queue_ = from.queue().name();
  broker::Transaction transaction(session_.broker());
  entries_.push_back(from.take(transaction, position).sequence);
  transaction.continue_in(session_);
}

void OutboundBatch::put_in_doubt(const Luwid& luwid, std::int32_t last_sequence) {
  SyncRecord record = records_.with();
  record.doubt = {luwid, last_sequence, queue_, entries_};
  records_.save(record);
  is_in_doubt_ = true;
}

void OutboundBatch::commit() {
  session_.commit();
  settle(true);
}

void OutboundBatch::back_out() {
  session_.back_out();
  settle(false);
}

void OutboundBatch::settle(bool is_committed) {
  entries_.clear();
  if (!std::exchange(is_in_doubt_, false)) return;
  SyncRecord record = records_.with();
  const SyncRecord::Doubt doubt = std::exchange(record.doubt, {});
  if (is_committed) std::tie(record.luwid, record.sequence) = std::tie(doubt.luwid, doubt.sequence);
  records_.save(record);
}

}  // namespace psgate::gateway::network
