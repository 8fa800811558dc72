// A queue manager with no disk or real time, and a store that holds it to its contract.
#pragma once

#include <climits>
#include <deque>
#include <map>

#include "gateway/server/queue_manager.hpp"
#include "tests/support/fake_clock.hpp"

namespace psgate::fuzz {

class MemoryStore final : public broker::store::Store {
 public:
  void load(broker::store::Loader& loader) override;
  void commit(const broker::store::Batch& batch) override;
  [[nodiscard]] broker::store::StoredMessage read(std::uint64_t number) override;
  [[nodiscard]] std::int64_t room() override { return INT32_MAX; }
  bool tidy() override { return false; }

 private:
  std::map<std::pair<std::string, std::string>, broker::store::PutObject> objects_;
  std::map<std::uint64_t, broker::store::PutMessage> messages_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, broker::store::PutEntry> entries_;
};

// Does each request when it is told to.
class StepJournal final : public broker::store::Journal {
 public:
  explicit StepJournal(MemoryStore& store) : store_(store) {}

  void append(broker::store::Batch batch, broker::Task synced) override;
  void read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) override;
  [[nodiscard]] std::int64_t room() const override { return store_.room(); }
  // False if there was none.
  bool step();
  void forget() { requests_.clear(); }

 private:
  MemoryStore& store_;
  std::deque<broker::Task> requests_;
};

class Rig {
 public:
  explicit Rig(MemoryStore store);
  // A new queue manager's store after the script, which must have no fault.
  [[nodiscard]] static MemoryStore store_with(std::string_view mqsc);

  [[nodiscard]] broker::Broker& broker() { return queue_manager_->broker(); }
  [[nodiscard]] gateway::admin::Context& administration() { return queue_manager_->administration(); }
  [[nodiscard]] gateway::Channels& channels() { return queue_manager_->channels(); }

  // Does all that can be done without a sync.
  void run();
  // Does all that can be done without time passing.
  void settle();
  // The disk does so many more requests, and then none until a restart.
  void stop_disk_after(int requests) { requests_left_ = requests; }
  [[nodiscard]] bool disk_has_stopped() const { return requests_left_ == 0; }
  // Loses all that is not synced. No channel may be open.
  void crash_and_restart();
  // Requires that a restart changes no queue, subscription or persistent message. No channel may be open.
  void check_recovery();

  tests::FakeClock clock;

 private:
  void check_restart();
  [[nodiscard]] std::vector<std::string> inventory();

  int requests_left_ = INT_MAX;
  MemoryStore store_, overflow_;
  StepJournal journal_{store_}, overflow_journal_{overflow_};
  std::optional<broker::Scheduler> scheduler_;
  std::optional<gateway::QueueManager> queue_manager_;
};

}  // namespace psgate::fuzz
