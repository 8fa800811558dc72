// Plain stand-ins for what the broker's host supplies.
#pragma once

#include <deque>
#include <map>

#include "broker/formats.hpp"
#include "broker/store/store.hpp"

namespace psgate::broker {

// A message's descriptor is its one property, `colour`. What is built from a message says so in words.
class FakeFormats final : public Formats {
 public:
  static constexpr const char* report_queue = "REPORTS";

  [[nodiscard]] PropertyLookup properties_of(const Entry& entry) const override;
  [[nodiscard]] bool fits(const Entry& entry, std::size_t limit) const override;
  [[nodiscard]] Draft dead_letter(const Entry& entry, const Address& destination, Reason cause) const override;
  [[nodiscard]] Draft transmission(const Entry& entry, const Address& destination) const override;
  [[nodiscard]] AddressedDraft report(const Entry& entry, Report kind) const override;
  [[nodiscard]] Draft trigger(const QueueDefinition& queue, const ProcessDefinition& process) const override;
};

class MemoryStore final : public store::Store {
 public:
  void load(store::Loader& loader) override;
  void commit(const store::Batch& batch) override;

  std::map<std::pair<std::string, std::string>, store::PutObject> objects;
  std::map<std::uint64_t, store::PutMessage> messages;
  std::map<std::pair<std::uint64_t, std::uint64_t>, store::PutEntry> entries;
  std::size_t commits = 0, messages_written = 0;
};

// Holds each batch until the test syncs it.
class ManualJournal final : public store::Journal {
 public:
  explicit ManualJournal(store::Store& store) : store_(store) {}

  void append(store::Batch batch, Task synced) override { pending_.emplace_back(std::move(batch), std::move(synced)); }
  // False if no batch was waiting.
  bool sync_one();

 private:
  store::Store& store_;
  std::deque<std::pair<store::Batch, Task>> pending_;
};

}  // namespace psgate::broker
