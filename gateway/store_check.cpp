#include "gateway/store_check.hpp"

#include "gateway/event_loop.hpp"
#include "gateway/queue_manager.hpp"

namespace psgate::gateway {
namespace {

namespace store = broker::store;

class MessageReader final : public store::Loader {
 public:
  MessageReader(store::Store& store, StoreContents& contents) : store_(store), contents_(contents) {}

  void object(const store::PutObject& /*object*/) override {}
  void objects_loaded() override {}
  void message(std::uint64_t number, std::size_t /*size*/) override {
    ++contents_.messages;
    contents_.bytes += store_.read(number).data.size();
  }
  void entry(const store::PutEntry& /*entry*/) override {}

 private:
  store::Store& store_;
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

StoreContents check_store(const store::Location& location) {
  const auto snapshot = store::open_snapshot(location);
  StoreContents contents;
  MessageReader reader(*snapshot, contents);
  snapshot->load(reader);

  EventLoop never_run;
  NoJournal journal;
  QueueManager recovered(never_run.scheduler(), *snapshot, {journal, journal}, "");
  const broker::Broker& broker = recovered.broker();
  contents.q_mgr = broker.catalog.queue_manager().name;
  for (const auto& [name, queue] : broker.catalog.queues()) {
    if (queue->depth() > 0) contents.depths.emplace(name, queue->depth());
  }
  contents.subscriptions = broker.subscriptions.all().size();
  contents.retained = broker.retained.by_topic().size();
  return contents;
}

}  // namespace psgate::gateway
