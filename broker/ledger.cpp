#include "broker/ledger.hpp"

#include <fmt/core.h>

#include "broker/record.hpp"

namespace psgate::broker {

void record_added(Committer& committer, std::uint64_t queue, const Entry& entry) {
  if (!entry.envelope.persistent()) return;
  if (Message& message = *entry.message; message.stored_entries++ == 0) {
    Packer record;
    record(message.content->descriptor, message.content->provenance);
    committer.record(store::PutMessage{message.number, record.finish(), {message.content, &message.content->data}});
  }
  record_changed(committer, queue, entry);
}

void record_changed(Committer& committer, std::uint64_t queue, const Entry& entry) {
  if (!entry.envelope.persistent()) return;
  committer.record(store::PutEntry{entry.message->number, entry.sequence, queue, pack(entry)});
}

void record_removed(Committer& committer, const Entry& entry) {
  if (!entry.envelope.persistent()) return;
  committer.record(store::DropEntry{entry.message->number, entry.sequence});
  if (--entry.message->stored_entries == 0) committer.record(store::DropMessage{entry.message->number});
}

std::shared_ptr<Message> load_message(std::uint64_t number, std::string_view record, std::string_view data) {
  Content content{.data = std::string(data)};
  Unpacker unpacker(record);
  unpacker(content.descriptor, content.provenance);
  if (!unpacker.read_whole()) throw store::Failure(fmt::format("the store's message {} is damaged", number));
  return std::make_shared<Message>(Message{number, std::make_shared<Content>(std::move(content))});
}

Entry load_entry(const store::PutEntry& stored, std::shared_ptr<Message> message) {
  if (!message || message->number != stored.message) {
    throw store::Failure(fmt::format("the store has lost message {}, which a queue still holds", stored.message));
  }
  Entry entry{.message = std::move(message), .sequence = stored.sequence};
  const Envelope& envelope = entry.envelope;
  if (!unpack(stored.record, entry) || !envelope.persistent() || envelope.priority < 0 ||
      envelope.priority > highest_priority) {
    throw store::Failure(fmt::format("the store's entry {} is damaged", stored.sequence));
  }
  ++entry.message->stored_entries;
  return entry;
}

}  // namespace psgate::broker
