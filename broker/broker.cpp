#include "broker/broker.hpp"

#include "broker/core.hpp"
#include "broker/group/rules.hpp"

namespace psgate::broker {

Broker::Broker(Scheduler& scheduler, const Storage& storage, const Formats& formats, Warn warn, Limits limits)
    : scheduler_(scheduler), core_(std::make_unique<Core>(scheduler, storage, formats, std::move(warn), limits)) {}

Broker::~Broker() = default;

void Broker::recover(store::Store& store, const std::string& name) { broker::recover(*core_, store, name); }

void Broker::join(store::GroupStore* group) {
  note_membership(*core_, group != nullptr ? group->name() : "");
  if (group == nullptr) return;
  core_->group = std::make_unique<Group>(*core_, *group);
  core_->group->start();
}

void Broker::confirm_membership() {
  if (!core_->group) core_->checkpoints.set(std::string(membership_checkpoint), {});
}

Group* Broker::group() const { return core_->group.get(); }

void Broker::quiesce() {
  core_->phase = std::max(core_->phase, Core::Phase::quiescing);
  for (const auto& [name, queue] : core_->catalog.queues()) queue->wake_all();
}

bool Broker::quiescing() const { return core_->phase != Core::Phase::running; }

Status Broker::check_running() const {
  return quiescing() ? fail(Reason::q_mgr_quiescing, "the queue manager is being stopped") : Status();
}

void Broker::keep_non_persistent(Task done) {
  core_->branches.doom_all_unprepared();
  core_->phase = Core::Phase::stopping;
  broker::keep_non_persistent(*core_, std::move(done));
}

Checkpoints& Broker::checkpoints() { return core_->checkpoints; }
const Catalog& Broker::catalog() const { return core_->catalog; }
const Topics& Broker::topics() const { return core_->topics; }
const Subscriptions& Broker::subscriptions() const { return core_->subscriptions; }
const Publishers& Broker::publishers() const { return core_->publishers; }
const Retained& Broker::retained() const { return core_->retained; }
const Authorities& Broker::authorities() const { return core_->authorities; }
const Branches& Broker::branches() const { return core_->branches; }
const Statistics& Broker::statistics() const { return core_->statistics; }
bool Broker::has_session(SessionId session) const { return core_->sessions.contains(session); }
const EntryList& Broker::entries_on(const Queue& queue) const { return editable(queue).entries(); }
std::int64_t Broker::store_room() const { return core_->committer.room(); }
std::size_t Broker::body_memory() const { return core_->bodies.bytes_in_memory(); }

Duration Broker::age_of_oldest(const Queue& queue) const {
  const auto oldest = entries_on(queue).oldest();
  return oldest ? scheduler_.now() - oldest.entry->arrived : Duration();
}

void Broker::load(MessagePtr message, std::function<void(const Status&)> done) const {
  core_->bodies.load(std::move(message), std::move(done));
}

void Broker::on_catalog_change(Task listener) { core_->catalog.on_change(std::move(listener)); }

void Broker::on_subscription_change(std::function<void(const Subscription&, bool)> listener) {
  core_->subscriptions.on_change = std::move(listener);
}

void Broker::on_system_subscription(std::function<void(const Subscription&, bool)> listener) {
  core_->subscriptions.on_system_change = std::move(listener);
}

void Broker::on_roll_change(std::function<void(const RollChange&)> listener) {
  core_->on_roll_change = std::move(listener);
}

void Broker::on_queue_use(std::function<void(const Queue&, QueueUse)> listener) {
  core_->on_queue_use = std::move(listener);
}

void Broker::on_publication(std::function<void(const Entry&)> listener) { core_->on_publication = std::move(listener); }

void Broker::on_commit(std::function<void(SteadyTime::duration)> listener) {
  core_->committer.on_commit = std::move(listener);
}

void Broker::when_stored(Task task) { core_->committer.when_synced(core_->committer.latest(), std::move(task)); }
void Broker::when_memory_allows(Task task) { core_->bodies.when_within_limit(std::move(task)); }
void Broker::warn(std::string_view event, const Error& cause) const { core_->warn(event, cause); }
std::uint64_t Broker::next_number() { return core_->ids.next(); }
std::array<std::uint8_t, 24> Broker::id_of(std::uint64_t number) const { return core_->ids.id_of(number); }

}  // namespace psgate::broker
