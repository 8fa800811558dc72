#include "broker/stored_entries.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/record.hpp"

namespace psgate::broker {
namespace {

Status no_space(std::string_view what) {
  return fail(Reason::q_space_not_available,
              "{} is full: get or clear some messages, free some of the disk, or raise --max-store-size", what);
}

}  // namespace

void record_added(Core& core, std::uint64_t queue, const Entry& entry) {
  if (!entry.is_stored()) return;
  core.bodies.count_stored_entry(*entry.message);
  core.committer.record_new({entry.message->number(), entry.sequence, queue, pack(entry)});
}

void record_changed(Core& core, std::uint64_t queue, const Entry& entry) {
  if (!entry.is_stored() || entry.message->is_shared()) return;
  core.committer.record(store::PutEntry{entry.message->number(), entry.sequence, queue, pack(entry)});
}

void record_removed(Core& core, const Entry& entry) {
  if (!entry.is_stored() || entry.message->is_shared()) return;
  core.committer.record(store::DropEntry{entry.message->number(), entry.sequence});
  core.bodies.discount_stored_entry(*entry.message);
}

std::string pack_content(const Content& content) {
  Packer record;
  record(content.descriptor, content.provenance);
  if (content.delay) record(content.delay);
  return record.finish();
}

bool unpack_content(std::string_view record, Content& content) {
  Unpacker unpacker(record);
  unpacker(content.descriptor, content.provenance);
  if (unpacker.read_whole()) return true;
  unpacker(content.delay);
  return content.delay && unpacker.read_whole();
}

Result<Entry> unpack_entry(const store::PutEntry& stored) {
  Entry entry{.sequence = stored.sequence};
  const Status sound = unpack(stored.record, entry) ? check_fields(entry.envelope, nullptr)
                                                    : fail(Reason::object_damaged, "it cannot be read");
  if (!sound) {
    return fail(Reason::object_damaged, "the store's entry {} is damaged: {}", stored.sequence, sound.error().detail);
  }
  entry.kept = !entry.envelope.persistent();
  return entry;
}

Result<Entry> load_entry(Core& core, const store::PutEntry& stored, MessagePtr message) {
  if (!message || message->number() != stored.message) {
    return fail(Reason::object_damaged, "the store has lost message {}, which a queue still holds", stored.message);
  }
  return unpack_entry(stored).map([&](Entry entry) {
    entry.message = std::move(message);
    if (entry.delivery) entry.delivery = core.deliveries.share_loaded(*entry.delivery);
    core.bodies.count_stored_entry(*entry.message);
    return entry;
  });
}

Status check_space_for_put(const Core& core, std::size_t size, bool persistent) {
  constexpr std::int64_t kept_for_broker = std::int64_t{4} << 20;
  if (!persistent) return core.bodies.has_room_for(size) ? Status() : no_space("the overflow from memory");
  return core.committer.room() >= space_for(size) + kept_for_broker ? Status() : no_space("the store");
}

Status check_space(const Core& core) { return core.committer.room() > 0 ? Status() : no_space("the store"); }

}  // namespace psgate::broker
