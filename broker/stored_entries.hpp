// Entries, to and from the store's records, and whether there is space for more.
#pragma once

#include "broker/message.hpp"
#include "broker/store/store.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

struct Core;

// These do nothing for an entry that is not stored, or that a queue sharing group stores.
void record_added(Core& core, std::uint64_t queue, const Entry& entry);
void record_changed(Core& core, std::uint64_t queue, const Entry& entry);
void record_removed(Core& core, const Entry& entry);

// All of a content but its data. The second is false if the record is damaged.
[[nodiscard]] std::string pack_content(const Content& content);
[[nodiscard]] bool unpack_content(std::string_view record, Content& content);

// These fail if the record is damaged. The second counts the entry as one of its message.
[[nodiscard]] Result<Entry> unpack_entry(const store::PutEntry& stored);
[[nodiscard]] Result<Entry> load_entry(Core& core, const store::PutEntry& stored, MessagePtr message);

// Whether an application may add a message of this size. The last of the store is kept for what the broker makes of
// the messages that it has already accepted.
[[nodiscard]] Status check_space_for_put(const Core& core, std::size_t size, bool persistent);
// Whether the broker may store one more delivery, subscription or dynamic queue.
[[nodiscard]] Status check_space(const Core& core);

}  // namespace psgate::broker
