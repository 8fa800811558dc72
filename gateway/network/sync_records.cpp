#include "gateway/network/sync_records.hpp"

#include "broker/record.hpp"

namespace psgate::gateway::network {
namespace {

// No name has a blank, so one channel's keys never start with another's.
std::string key_of_orders(const std::string& channel) { return "channel orders " + channel; }

}  // namespace

std::string SyncRecords::key_of(const std::string& q_mgr) const {
  return "channel sync " + channel_ + " " + (sends_ ? "" : q_mgr);
}

SyncRecord SyncRecords::with(const std::string& q_mgr) const {
  SyncRecord record;
  return broker::unpack(checkpoints_.get(key_of(q_mgr)), record) ? record : SyncRecord{channel_, q_mgr};
}

std::vector<SyncRecord> SyncRecords::all() const {
  std::vector<SyncRecord> records;
  for (const std::string& packed : checkpoints_.starting(key_of({}))) {
    if (!broker::unpack(packed, records.emplace_back())) records.pop_back();
  }
  return records;
}

void SyncRecords::save(const SyncRecord& record) const { checkpoints_.set(key_of(record.q_mgr), broker::pack(record)); }

Orders SyncRecords::orders() const {
  Orders orders;
  return broker::unpack(checkpoints_.get(key_of_orders(channel_)), orders) ? orders : Orders();
}

void SyncRecords::save(const Orders& orders) const {
  checkpoints_.set(key_of_orders(channel_), orders == Orders() ? "" : broker::pack(orders));
}

bool SyncRecords::is_stopped() const {
  return !checkpoints_.get(broker::Checkpoints::of_stopped_channel(channel_)).empty();
}

void SyncRecords::set_stopped() const { checkpoints_.set(broker::Checkpoints::of_stopped_channel(channel_), channel_); }

void SyncRecords::erase() const {
  for (const SyncRecord& record : all()) checkpoints_.set(key_of(record.q_mgr), {});
  save(Orders());
}

}  // namespace psgate::gateway::network
