// RESET, RESOLVE and DELETE CHANNEL, which change a channel's records with no word to the other end.
#include "gateway/network/mca.hpp"
#include "gateway/network/message_channels.hpp"

namespace psgate::gateway::network {

Result<std::string> MessageChannels::reset(const Definition& channel, std::int64_t next_sequence) {
  if (next_sequence < 1 || next_sequence > channel.sequence_wrap) {
    return fail(Reason::attr_value_error, "SEQNUM must be from 1 to the channel's SEQWRAP({})", channel.sequence_wrap);
  }
  const auto next = static_cast<std::int32_t>(next_sequence);
  const SyncRecords records = records_of(channel);
  if (channel.sends()) {
    records.set_reset(next);
    return fmt::format("both ends will go on from number {} when the channel next starts", next);
  }
  std::vector<SyncRecord> senders = records.all();
  if (senders.empty()) records.set_reset(next);
  for (SyncRecord& sender : senders) {
    sender.sequence = next - 1;
    records.save(sender);
  }
  return fmt::format("this end now expects number {}{}", next,
                     senders.size() > 1 ? fmt::format(" from each of its {} senders", senders.size()) : "");
}

Result<std::string> MessageChannels::resolve(const Definition& channel, bool commits) {
  const SyncRecords records = records_of(channel);
  if (!channel.sends()) {
    std::vector<SyncRecord> senders = records.all();
    std::erase_if(senders, [](const SyncRecord& sender) { return !sender.is_questioned; });
    if (senders.empty() || !commits) {
      return fail(Reason::wrong_channel_type,
                  "a batch is resolved at the sending end; here, ACTION(COMMIT) only answers a sender that has asked "
                  "about one");
    }
    std::string note;
    for (SyncRecord& sender : senders) {
      sender.luwid = std::exchange(sender.doubt, {}).luwid;
      sender.is_questioned = false;
      records.save(sender);
      note += fmt::format("{}{} will be told that batch {} has arrived", note.empty() ? "" : "; ", sender.q_mgr,
                          text_of(sender.luwid));
    }
    return note;
  }
  if (!standing_of(channel.name).instances.empty()) {
    return fail(Reason::channel_in_use, "the channel is connected; STOP CHANNEL({}) MODE(FORCE) ends that",
                channel.name);
  }
  const SyncRecord record = records.with();
  if (!record.is_in_doubt()) return "the channel is not in doubt, so nothing was done";
  OutboundBatch& batch = batch_of(channel);
  const std::size_t count = batch.size();
  commits ? batch.commit() : batch.back_out();
  standing_of(channel.name).last_error.clear();
  return fmt::format("the {} message(s) of batch {} are {} queue {}", count, text_of(record.doubt.luwid),
                     commits ? "deleted from" : "back on", record.doubt.queue);
}

Status MessageChannels::check_may_delete(const Definition& channel) const {
  if (!channel.is_message_channel()) return {};
  const Standing* standing = find_standing(channel.name);
  if (standing != nullptr && (standing->call != 0 || standing->retry.running() || !standing->instances.empty())) {
    return fail(Reason::channel_in_use, "the channel is running or retrying; see STOP CHANNEL");
  }
  if (!channel.sends() || !records_of(channel).with().is_in_doubt()) return {};
  return fail(Reason::channel_indoubt, "the channel has messages in doubt; start it, or see RESOLVE CHANNEL");
}

void MessageChannels::forget(const Definition& channel) {
  records_of(channel).erase();
  standings_.erase(channel.name);
}

}  // namespace psgate::gateway::network
