// From the rows of a store to a queue manager.

#include <algorithm>
#include <unordered_map>

#include "broker/core.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/objects/system_objects.hpp"
#include "broker/record.hpp"
#include "broker/renaming.hpp"
#include "broker/stored_entries.hpp"
#include "broker/xa/branch_recovery.hpp"
#include "ccsid/surrogates.hpp"

namespace psgate::broker {
namespace {

constexpr const char* default_name = "QM1";

// The first release stored these as IBM's Java client sent them.
void join_surrogates(SubscriptionDefinition& subscription) {
  for (std::string* text : {&subscription.name, &subscription.topic_string, &subscription.selector}) {
    *text = ccsid::join_surrogates(std::move(*text));
  }
}

class Recovery final : public store::Loader {
 public:
  Recovery(Core& core, store::Store& store, const std::string& name) : core_(core), store_(store), name_(name) {}

  void object(const store::PutObject& stored) override {
    if (stored.kind == Ids::stored_kind && unpack(stored.record, reserved_ids_)) return;
    if (stored.kind == Checkpoints::stored_kind) return core_.checkpoints.install(stored.name, stored.record);
    if (stored.kind == BranchRecord::stored_kind && branches_.add(stored)) return;
    if (Publisher publisher; stored.kind == Publisher::stored_kind && unpack(stored.record, publisher)) {
      return core_.publishers.install(std::move(publisher));
    }
    if (stored.kind == store::unfinished_copy) throw store::Failure("this store is a copy that was cut short");
    auto definition = unpack_definition(stored.kind, stored.record);
    if (!definition) {
      return damaged_object(stored,
                            store::Failure(fmt::format("the store's {} {} is damaged", stored.kind, stored.name)));
    }
    if (auto* subscription = std::get_if<SubscriptionDefinition>(&*definition)) join_surrogates(*subscription);
    core_.catalog.install(std::move(*definition));
  }

  void objects_loaded() override {
    Catalog& catalog = core_.catalog;
    const std::string stored_name = catalog.queue_manager().name;
    if (stored_name.empty() && reserved_ids_ != 0) throw store::Failure("the store has lost its queue manager");
    if (!stored_name.empty() && !name_.empty() && stored_name != name_) {
      throw store::Failure(
          fmt::format("the store belongs to queue manager {}, not {}; check --qmgr and --data, or see `psgate rename`",
                      stored_name, name_));
    }
    const std::string name = !stored_name.empty() ? stored_name : name_.empty() ? default_name : name_;
    const WallTime now = core_.scheduler.now();
    const std::string& first_name = catalog.queue_manager().name_in_ids;
    core_.ids.start(first_name.empty() ? name : first_name, reserved_ids_, now);
    std::ignore = core_.ids.next();  // Reserves the first block.
    if (stored_name.empty()) {
      require(catalog.define(QueueManagerDefinition{.name = name, .identifier = new_identifier(name, now)}));
    }
    for (Definition& object : system_objects()) {
      if (catalog.describe(kind_of(object), name_of(object))) continue;
      // An older store may have an object of its own for $SYS/MQ.
      const Status defined = catalog.define(std::move(object));
      if (!defined && defined.error().reason != Reason::topicstr_already_exists) require(defined);
    }
    for (const auto& [queue_name, queue] : catalog.queues()) queues_.emplace(queue->definition().number, queue);
    drop_unowned_managed_queues();

    catalog.mark_command_queues();  // Now, so that stored commands keep their order whatever their priority.
  }

  void message(std::uint64_t number, std::size_t size) override {
    finish_message();
    message_ = core_.bodies.add_stored(number, size);
  }

  void entry(const store::PutEntry& stored) override {
    auto entry = load_entry(core_, stored, message_);
    if (!entry) return set_aside(stored, entry.error());
    if (stored.queue == Retained::queue_number) return retained(stored, std::move(*entry));
    const auto queue = queues_.find(stored.queue);
    if (branches_.claim(*entry, queue != queues_.end() ? queue->second : nullptr)) return;
    if (queue != queues_.end() && !queue->second->deleted() &&
        (!entry->kept || queue->second->definition().npm_class == NpmClass::high)) {
      queue->second->install(std::move(*entry));
    } else {
      orphans_.push_back(std::move(*entry));  // Such as one whose queue was deleted while it was in a unit of work.
    }
  }

  void damaged_entry(const store::PutEntry& stored, const store::Failure& failure) override {
    set_aside(stored, {Reason::object_damaged, failure.what()});
  }

  void finish() {
    finish_message();
    branches_.finish(queues_);
    drop_abandoned_managed_queues();
    // A damaged entry may have been that of any of them.
    if (!has_damaged_entries_) return;
    for (const MessagePtr& message : unclaimed_) core_.bodies.count_stored_entry(*message);
  }

 private:
  void retained(const store::PutEntry& stored, Entry entry) {
    if (!entry.delivery || entry.delivery->topics.empty()) {
      return set_aside(stored, {Reason::object_damaged, "it has no topic"});
    }
    Delivery delivery = *entry.delivery;
    delivery.topics.front() = ccsid::join_surrogates(std::move(delivery.topics.front()));
    if (delivery != *entry.delivery) entry.delivery = share(std::move(delivery));
    auto read = store::read_each(store_, {stored.message});
    auto* body = std::get_if<store::StoredMessage>(&read.front());
    const auto provenance = body != nullptr
                                ? core_.bodies.restore(*message_, std::move(*body))
                                : fail(Reason::object_damaged, "{}", std::get<store::Failure>(read.front()).what());
    if (provenance) return core_.retained.install(std::move(entry), !provenance->origin.empty());
    core_.note_set_aside(fmt::format("the retained publication on '{}'", entry.delivery->topics.front()),
                         provenance.error());
  }

  void set_aside(const store::PutEntry& stored, const Error& cause) {
    has_damaged_entries_ = true;
    if (message_ && message_->number() == stored.message) core_.bodies.count_stored_entry(*message_);
    const auto queue = queues_.find(stored.queue);
    core_.note_set_aside(queue != queues_.end() ? "a message on queue " + queue->second->name() : "a message", cause);
  }

  // Only when all the entries of a message are counted is it known whether the message goes with an orphan.
  void finish_message() {
    if (message_ && !message_->has_stored_entries()) unclaimed_.push_back(message_);
    for (const Entry& orphan : std::exchange(orphans_, {})) record_removed(core_, orphan);
  }

  static void require(const Status& status) {
    if (!status) throw store::Failure(status.error().detail);
  }

  // Those of non-durable subscriptions, which ended with the last run.
  void drop_unowned_managed_queues() {
    for (const auto& [number, queue] : queues_) {
      const QueueDefinition& definition = queue->definition();
      if (definition.is_dynamic() && definition.name.starts_with(Subscriptions::non_durable_queue_prefix)) {
        core_.catalog.destroy(queue);
      }
    }
  }

  // The last run made these for subscriptions that were still waiting for their retained publications.
  void drop_abandoned_managed_queues() {
    for (const auto& [number, queue] : queues_) {
      if (queue->definition().is_dynamic() && queue->name().starts_with(Subscriptions::durable_queue_prefix) &&
          queue->depth() == 0 && core_.subscriptions.find_owner(queue->name()) == nullptr) {
        core_.catalog.destroy(queue);
      }
    }
  }

  Core& core_;
  store::Store& store_;
  const std::string& name_;
  std::uint64_t reserved_ids_ = 0;
  std::unordered_map<std::uint64_t, QueuePtr> queues_;
  MessagePtr message_;
  BranchRecovery branches_{core_};
  std::vector<Entry> orphans_;
  std::vector<MessagePtr> unclaimed_;  // Written ahead for units of work that never committed. They go with this.
  bool has_damaged_entries_ = false;
};

}  // namespace

void recover(Core& core, store::Store& store, const std::string& name) {
  Recovery recovery(core, store, name);
  store.load(recovery);
  recovery.finish();
  core.subscriptions.replace_lost_queues();
  // The sessions that deferred these ended with the last run.
  for (const auto& [queue_name, queue] : core.catalog.queues()) queue->activate_all_deferred();
  core.retained.resume_catching_up();
}

}  // namespace psgate::broker
