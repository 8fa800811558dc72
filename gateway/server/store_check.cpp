#include "gateway/server/store_check.hpp"

#include "broker/group/rules.hpp"
#include "broker/store/folder_lock.hpp"
#include "gateway/runtime/event_loop.hpp"
#include "gateway/server/queue_manager.hpp"

namespace psgate::gateway {
namespace {

namespace store = broker::store;

class Tally final : public store::Loader {
 public:
  explicit Tally(StoreContents& contents) : contents_(contents) {}

  void object(const store::PutObject& /*object*/) override {}
  void objects_loaded() override {}
  void message(std::uint64_t /*number*/, std::size_t size) override {
    ++contents_.messages;
    contents_.bytes += size;
  }
  void entry(const store::PutEntry& /*entry*/) override {}

 private:
  StoreContents& contents_;
};

// Whatever recovery would write goes nowhere.
class NoJournal final : public store::Journal {
 public:
  void append(store::Batch /*batch*/, broker::Task /*synced*/) override {}
  void read(std::vector<std::uint64_t> /*numbers*/, std::function<void(std::vector<Read>)> /*done*/) override {}
  [[nodiscard]] std::int64_t room() const override { return 0; }
};

}  // namespace

std::optional<StoreContents> check_store(const store::Location& location, const ReportDamage& report) {
  bool is_damaged = false;
  store::Store* snapshot = nullptr;
  broker::Salvage salvage(
      [&](store::ReportFault on_fault) {
        auto opened = store::open_for_salvage(location, std::move(on_fault));
        snapshot = opened.get();
        return opened;
      },
      [&](const broker::Damage& damage) {
        is_damaged = true;
        report(damage);
      });
  StoreContents contents;
  Tally tally(contents);
  salvage.load(tally);
  if (is_damaged) return std::nullopt;

  EventLoop never_run;
  NoJournal journal;
  QueueManager recovered(never_run.scheduler(), *snapshot, {journal, journal}, "");
  const broker::Broker& broker = recovered.broker();
  contents.q_mgr = broker.catalog().queue_manager().name;
  for (const auto& [name, queue] : broker.catalog().queues()) {
    if (queue->depth() > 0) contents.depths.emplace(name, queue->depth());
  }
  contents.is_member = !recovered.broker().checkpoints().get(broker::membership_checkpoint).empty();
  contents.subscriptions = broker.subscriptions().count();
  contents.retained = broker.retained().by_topic().size();
  contents.transactions = broker.branches().numbers().size();
  return contents;
}

void repair_store(const store::Location& location, const store::Location& target, const ReportDamage& report) {
  broker::Salvage salvage(
      [&](store::ReportFault on_fault) { return store::open_for_salvage(location, std::move(on_fault)); }, report);
  // A gateway that went on would acknowledge work that the copy lacks.
  const auto folder_lock = location.url.empty() ? std::make_unique<store::FolderLock>(location.folder) : nullptr;
  const auto schema_lock = location.url.empty() ? nullptr : store::open_store(location);
  store::copy_store(salvage, target);
}

}  // namespace psgate::gateway
