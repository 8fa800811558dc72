// Entries and their messages, to and from the store's records.
#pragma once

#include "broker/committer.hpp"
#include "broker/message.hpp"

namespace psgate::broker {

// These do nothing for a non-persistent entry. A message is stored with its first entry and dropped with its last.
void record_added(Committer& committer, std::uint64_t queue, const Entry& entry);
void record_changed(Committer& committer, std::uint64_t queue, const Entry& entry);
void record_removed(Committer& committer, const Entry& entry);

// These throw store::Failure if a record is damaged.
[[nodiscard]] std::shared_ptr<Message> load_message(std::uint64_t number, std::string_view record,
                                                    std::string_view data);
[[nodiscard]] Entry load_entry(const store::PutEntry& stored, std::shared_ptr<Message> message);

}  // namespace psgate::broker
