#include "broker/pubsub/retained.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/pubsub/catch_up.hpp"
#include "broker/pubsub/obstacles.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

std::size_t weight_of(const Entry& entry) { return broker::weight_of(entry.delivery->topics.front().size()); }

// Letting go of their contents is half the cost of deleting very many.
void free_gradually(Scheduler& scheduler, const std::shared_ptr<std::vector<Entry>>& entries) {
  for (Turn turn(scheduler); !entries->empty() && !turn.is_over();) entries->pop_back();
  if (!entries->empty()) scheduler.soon([&scheduler, entries] { free_gradually(scheduler, entries); });
}

}  // namespace

Retained::Retained(Core& core) : core_(core), expiry_timer_(core.scheduler) {}

Retained::~Retained() = default;

std::size_t Retained::weight_added_by(const Entry& entry) const {
  return by_topic_.contains(entry.delivery->topics.front()) ? 0 : weight_of(entry);
}

Status Retained::keep(UnitOfWork& unit, Entry entry, bool is_from_elsewhere) {
  const std::size_t added = weight_added_by(entry);
  if (added > 0 && weight_ + added > core_.limits.retained) {
    return fail(Reason::put_not_retained,
                "as many topics have a retained publication as --max-retained {} allows; see CLEAR TOPICSTR",
                core_.limits.retained);
  }
  weight_ += added;
  if (entry.envelope.persistent()) core_.bodies.destine_for_store(*entry.message);
  unit.add(steps::Retain{std::move(entry), is_from_elsewhere, added});
  return {};
}

void Retained::keep_again(UnitOfWork& unit, const Entry& entry) {
  const std::size_t added = weight_added_by(entry);
  weight_ += added;
  unit.add(steps::Retain{entry, false, added});
}

void Retained::commit(steps::Retain step) {
  weight_ -= step.weight;
  step.entry.sequence = core_.ids.next();
  record_added(core_, queue_number, step.entry);
  install(std::move(step.entry), step.is_from_elsewhere);
}

void Retained::commit(const steps::ForgetRetained& step) {
  const auto found = by_topic_.find(step.topic);
  if (found != by_topic_.end()) record_removed(core_, withdraw(*found->second));
}

Result<std::size_t> Retained::remove(UnitOfWork& unit, const Deletion& deletion) {
  const Pattern::Start start = deletion.pattern.start();
  const TopicFilter filter(deletion.pattern);
  const WallTime now = core_.scheduler.now();
  const auto end = start.is_whole ? by_topic_.upper_bound(start.text) : by_topic_.end();
  std::vector<std::uint64_t> doomed;
  for (auto next = by_topic_.lower_bound(start.text); next != end && next->first.starts_with(start.text); ++next) {
    const auto& [topic, publication] = *next;
    if (publication->envelope.expires <= now || !same_stream(deletion.stream, publication->delivery->stream) ||
        !filter.matches(topic)) {
      continue;
    }
    const ResolvedTopic policy = core_.topics.resolve(topic);
    if (deletion.heeds_blocking && !start.is_whole && start.text.size() < policy.blocked_before) continue;
    doomed.push_back(publication->sequence);
    if (deletion.local || !core_.outbox.takes(topic, policy)) continue;
    const Entry notice = entry_of(core_, {.content = {.provenance = {Principal::queue_manager()}},
                                          .envelope = {.priority = 0, .persistence = Persistence::yes}});
    PSGATE_CHECK(core_.outbox.put(unit, notice, {.topics = {publication->topic()}, .sharing = Sharing::deletion}));
  }
  const std::size_t count = doomed.size();
  unit.add(steps::DeleteRetained{std::move(doomed)});
  return count;
}

void Retained::commit(const steps::DeleteRetained& step) {
  const auto deleted = std::make_shared<std::vector<Entry>>();
  deleted->reserve(step.sequences.size());
  for (const std::uint64_t sequence : step.sequences) {
    const auto found = by_sequence_.find(sequence);
    if (found != by_sequence_.end()) record_removed(core_, deleted->emplace_back(withdraw(found->second)));
  }
  free_gradually(core_.scheduler, deleted);
}

const Retained::Publication* Retained::find(std::string_view topic) const {
  const auto found = by_topic_.find(topic);
  return found != by_topic_.end() && found->second->envelope.expires > core_.scheduler.now() ? found->second : nullptr;
}

void Retained::load(const Publication& publication, Task done) {
  core_.bodies.load(
      publication.message, [this, sequence = publication.sequence, done = std::move(done)](const Status& loaded) {
        if (const auto found = by_sequence_.find(sequence); !loaded && found != by_sequence_.end()) {
          core_.note_set_aside(fmt::format("the retained publication on '{}'", found->second.topic()), loaded.error());
          withdraw(found->second);
        }
        done();
      });
}

void Retained::commit_and_catch_up(UnitOfWork& unit, std::uint64_t subscription, std::unique_ptr<CatchUp> catch_up) {
  std::erase_if(catching_up_, [](const auto& earlier) { return !earlier->is_pending(); });
  catching_up_.emplace_back(std::move(catch_up))->go_on_alone(unit, subscription);
}

void Retained::resume_catching_up() { catching_up_ = CatchUp::resume_all(core_); }

// The store has two for one topic if the older was once set aside.
void Retained::install(Entry entry, bool is_from_elsewhere) {
  const auto rival = by_topic_.find(entry.delivery->topics.front());
  if (rival != by_topic_.end() && rival->second->sequence > entry.sequence) return record_removed(core_, entry);
  if (rival != by_topic_.end()) record_removed(core_, withdraw(*rival->second));
  const std::uint64_t sequence = entry.sequence;
  const Publication& kept =
      by_sequence_.emplace_hint(by_sequence_.end(), sequence, Publication{std::move(entry), is_from_elsewhere})->second;
  by_topic_.emplace(kept.topic(), &kept);
  weight_ += weight_of(kept);
  if (kept.envelope.expires == never) return;
  if (const auto added = by_expiry_.emplace(kept.envelope.expires, sequence).first; added == by_expiry_.begin()) {
    schedule_expiry();
  }
}

Entry Retained::withdraw(const Publication& publication) {
  ++withdrawals_;
  weight_ -= weight_of(publication);
  by_expiry_.erase({publication.envelope.expires, publication.sequence});
  by_topic_.erase(publication.topic());
  return std::move(by_sequence_.extract(publication.sequence).mapped());
}

void Retained::schedule_expiry() {
  if (by_expiry_.empty()) return;
  expiry_timer_.start(std::max(by_expiry_.begin()->first - core_.scheduler.now(), Duration(1)), [this] {
    constexpr int most_in_a_turn = 2000;
    const WallTime now = core_.scheduler.now();
    for (Turn turn(core_.scheduler, most_in_a_turn); !by_expiry_.empty() && by_expiry_.begin()->first <= now;) {
      record_removed(core_, withdraw(by_sequence_.at(by_expiry_.begin()->second)));
      if (turn.is_over()) break;
    }
    schedule_expiry();
  });
}

}  // namespace psgate::broker
