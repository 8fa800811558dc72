// Plain stand-ins for what the broker's host supplies.
#pragma once

#include <deque>
#include <map>

#include "broker/broker.hpp"

namespace psgate::broker {

// A message's descriptor is its one property, `colour`. What is built from a message says so in words.
class FakeFormats final : public Formats {
 public:
  static constexpr const char* report_queue = "REPORTS";

  [[nodiscard]] Status check(const Content& /*content*/) const override { return {}; }
  [[nodiscard]] PropertyLookup properties_of(const Entry& entry) const override;
  [[nodiscard]] Result<esql::FieldTree> fields_of(const Entry& entry, esql::Part part) const override;
  [[nodiscard]] bool fits(const Entry& entry, std::size_t limit) const override;
  [[nodiscard]] Draft dead_letter(const Entry& entry, const Address& destination, const Error& cause) const override;
  [[nodiscard]] Draft transmission(const Entry& entry, const Address& destination) const override;
  [[nodiscard]] AddressedDraft report(const Entry& entry, Report kind) const override;
  [[nodiscard]] Draft trigger(const QueueDefinition& queue, const ProcessDefinition& process) const override;
};

class MemoryStore final : public store::Store {
 public:
  void load(store::Loader& loader) override;
  void commit(const store::Batch& batch) override;
  [[nodiscard]] store::StoredMessage read(std::uint64_t number) override;
  [[nodiscard]] std::int64_t room() override;
  bool tidy() override { return false; }

  std::map<std::pair<std::string, std::string>, store::PutObject> objects;
  std::map<std::uint64_t, store::PutMessage> messages;
  std::map<std::pair<std::uint64_t, std::uint64_t>, store::PutEntry> entries;
  std::size_t commits = 0, messages_written = 0, messages_read = 0;
  std::int64_t capacity = std::int64_t{1} << 40;  // For the messages' data.

 private:
  std::int64_t bytes_ = 0;
};

// Holds each batch until the test syncs it, and each read until it serves that.
class ManualJournal final : public store::Journal {
 public:
  explicit ManualJournal(store::Store& store) : store_(store) {}

  void append(store::Batch batch, Task synced) override { pending_.emplace_back(std::move(batch), std::move(synced)); }
  void read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) override;
  [[nodiscard]] std::int64_t room() const override { return store_.room(); }
  // These are false if nothing was waiting.
  bool sync_one();
  bool serve_read();

 private:
  store::Store& store_;
  std::deque<std::pair<store::Batch, Task>> pending_;
  Task read_;
};

// The two journals of a broker. Only the store's syncs are of interest, so all else is done in one go.
struct ManualStorage {
  explicit ManualStorage(store::Store& store) : journal(store) {}

  [[nodiscard]] Storage with(std::size_t body_memory) { return {journal, overflow_journal, body_memory}; }
  bool do_all_but_sync() {
    return journal.serve_read() || overflow_journal.serve_read() || overflow_journal.sync_one();
  }

  MemoryStore overflow;
  ManualJournal journal, overflow_journal{overflow};
};

}  // namespace psgate::broker
