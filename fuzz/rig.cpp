#include "fuzz/rig.hpp"

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "broker/record.hpp"
#include "fuzz/checks.hpp"
#include "gateway/admin/script.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::fuzz {
namespace {

namespace store = broker::store;

// Far more than the work that an input can ask for, unless that work feeds itself.
constexpr int most_turns = 2000;

}  // namespace

void MemoryStore::load(store::Loader& loader) {
  for (const auto& [key, object] : objects_) loader.object(object);
  loader.objects_loaded();
  auto entry = entries_.begin();
  for (const auto& [number, message] : messages_) {
    loader.message(number, message.data->size());
    for (; entry != entries_.end() && entry->first.first == number; ++entry) loader.entry(entry->second);
  }
  require(entry == entries_.end(), "a stored entry has its message");
}

store::StoredMessage MemoryStore::read(std::uint64_t number) {
  const auto message = messages_.find(number);
  require(message != messages_.end(), "only a stored message is read");
  return {message->second.record, *message->second.data};
}

void MemoryStore::commit(const store::Batch& batch) {
  for (const store::Change& change : batch) {
    if (const auto* put = std::get_if<store::PutObject>(&change)) objects_[{put->kind, put->name}] = *put;
    if (const auto* drop = std::get_if<store::DropObject>(&change)) objects_.erase({drop->kind, drop->name});
    if (const auto* put = std::get_if<store::PutEntry>(&change)) entries_[{put->message, put->sequence}] = *put;
    if (const auto* drop = std::get_if<store::DropEntry>(&change)) {
      require(entries_.erase({drop->message, drop->sequence}) == 1, "only a stored entry is dropped");
    }
    if (const auto* put = std::get_if<store::PutMessage>(&change)) {
      require(messages_.emplace(put->number, *put).second, "a message is stored once");
    }
    if (const auto* drop = std::get_if<store::DropMessage>(&change)) {
      require(messages_.erase(drop->number) == 1, "only a stored message is dropped");
    }
  }
}

void StepJournal::append(store::Batch batch, broker::Task synced) {
  requests_.emplace_back([this, batch = std::move(batch), synced = std::move(synced)] {
    store_.commit(batch);
    synced();
  });
}

void StepJournal::read(std::vector<std::uint64_t> numbers, std::function<void(std::vector<Read>)> done) {
  requests_.emplace_back(
      [this, numbers = std::move(numbers), done = std::move(done)] { done(read_each(store_, numbers)); });
}

bool StepJournal::step() {
  if (requests_.empty()) return false;
  const broker::Task request = std::move(requests_.front());
  requests_.pop_front();
  request();
  return true;
}

Rig::Rig(MemoryStore store) : store_(std::move(store)) {
  gateway::log::set_level(gateway::log::Level::error);
  crash_and_restart();
  settle();
}

MemoryStore Rig::store_with(std::string_view mqsc) {
  Rig rig({});
  for (const auto& fault : gateway::admin::run_script(rig.administration(), mqsc).faults) require(false, fault.text);
  rig.settle();
  return rig.store_;
}

void Rig::run() {
  for (int turn = 0; scheduler_->run().value_or(broker::SteadyTime::max()) <= clock.steady(); ++turn) {
    require(turn < most_turns, "the broker comes to rest");
  }
}

void Rig::settle() {
  run();
  for (int turn = 0; !disk_has_stopped() && (journal_.step() || overflow_journal_.step()); ++turn) {
    --requests_left_;
    require(turn < most_turns, "the broker stops writing");
    run();
  }
}

void Rig::crash_and_restart() {
  constexpr std::size_t body_memory = 2048;  // So little that a few messages are enough to send some to disk.
  queue_manager_.reset();
  journal_.forget();
  overflow_journal_.forget();
  overflow_ = {};
  requests_left_ = INT_MAX;
  scheduler_.emplace(clock, [] {});
  queue_manager_.emplace(*scheduler_, store_, broker::Storage{journal_, overflow_journal_, body_memory}, "QM1");
}

std::vector<std::string> Rig::inventory() {
  std::vector<std::string> items;
  for (const auto& [name, queue] : broker().catalog().queues()) {
    items.push_back(broker::pack_definition(queue->definition()));
    const broker::EntryList& entries = broker().entries_on(*queue);
    for (auto found = entries.first(); found; found = entries.first({}, found.position)) {
      const broker::Entry& entry = *found.entry;
      if (!entry.envelope.persistent()) continue;
      const auto [record, data] = store_.read(entry.message->number());
      items.push_back(fmt::format("{}{}{}{}", name, broker::pack(entry), record, data));
    }
  }
  broker().subscriptions().for_each(
      [&](const broker::Subscription& one) { items.push_back(broker::pack_definition(one.definition())); });
  for (const std::uint64_t number : broker().branches().numbers()) {
    const broker::Branch& branch = *broker().branches().find(number);
    items.push_back(fmt::format("{} {} {}{}", branch.name(), static_cast<int>(branch.state), branch.stored_puts.size(),
                                broker::pack(branch.xid)));
  }
  std::ranges::sort(items);
  return items;
}

void Rig::check_recovery() {
  using Resolution = broker::Branches::Resolution;
  requests_left_ = INT_MAX;
  for (const std::uint64_t number : broker().branches().numbers()) {
    if (!broker().branches().find(number)->is_unprepared()) continue;
    require(broker().administration().resolve(number, Resolution::back_out).has_value(), "a branch can be backed out");
  }
  check_restart();
  bool any_in_doubt = false;
  for (const std::uint64_t number : broker().branches().numbers()) {
    if (broker().branches().find(number)->is_heuristic()) continue;
    any_in_doubt = true;
    require(broker().administration().resolve(number, Resolution::commit).has_value(), "nothing refuses a commit");
  }
  if (any_in_doubt) check_restart();
}

void Rig::check_restart() {
  settle();
  for (const auto& [name, queue] : broker().catalog().queues()) {
    require(!queue->has_uncommitted_work() || broker().branches().holder_of(*queue) != nullptr,
            "only a prepared unit of work outlives its connection");
    require(queue->definition().type != broker::QueueType::local || !queue->is_temporary(),
            "no temporary queue outlives its connection");
  }
  // What this discards as expired may cause reports.
  for (const auto& [name, queue] : broker().catalog().queues()) std::ignore = broker().entries_on(*queue);
  settle();
  const auto before = inventory();
  crash_and_restart();
  require(inventory() == before, "queues, subscriptions, branches and persistent messages survive a restart");
}

}  // namespace psgate::fuzz
