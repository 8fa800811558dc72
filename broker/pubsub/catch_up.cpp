#include "broker/pubsub/catch_up.hpp"

#include "broker/core.hpp"
#include "broker/pubsub/fan_out.hpp"
#include "broker/record.hpp"

namespace psgate::broker {
namespace {

constexpr std::string_view checkpoint_prefix = "catching up ";

// Part of the store format.
struct Progress {
  std::uint64_t subscription = 0, sent_up_to = 0;

  static void fields(auto& self, auto& io) { io(self.subscription, self.sent_up_to); }
};

std::uint64_t number_of(const Subscription& subscription) { return subscription.number; }

}  // namespace

struct CatchUp::Job {
  struct Delivered {
    std::uint64_t sequence;
    UnitOfWork::Mark end;
    std::size_t copies;
  };
  Job(const Request& request, UnitOfWork::Mark start, std::uint64_t now)
      : one_copy(request.one_copy), start(start), seen_up_to(now) {
    for (const Subscription* subscription : request.subscriptions) {
      Subscription& copy = subscriptions.emplace_back(*subscription);
      copy.deliveries = 0;
      if (copy.terms->level > final_level) continue;
      subscribed.insert(copy.pattern(), subscriptions.size() - 1);
      if (!request.only) unsearched.insert(copy.pattern().start());
    }
    if (!request.only) return;
    only.emplace(*request.only);
    unsearched.insert(request.only->start());
  }

  [[nodiscard]] std::vector<PatternIndex::Key> subscribed_to(std::string_view topic) const {
    std::vector<PatternIndex::Key> indexes;
    if (!only || only->matches(topic)) subscribed.match(topic, indexes);
    return indexes;
  }

  std::vector<Subscription> subscriptions;  // Copies, since between attempts the real ones may not exist.
  PatternIndex subscribed;
  std::optional<TopicFilter> only;
  bool one_copy;
  UnitOfWork::Mark start;

  std::set<Pattern::Start> unsearched;
  std::optional<std::string> searched_to;  // Within the first of those.
  std::uint64_t seen_up_to;                // Publications with later sequence numbers are found by those.
  std::set<std::uint64_t> due;             // So they are sent in the order of publication.
  std::uint64_t sent_up_to = 0;
  Result<std::size_t> sent = 0;
  std::vector<Delivered> delivered;  // And not yet committed.
  std::uint64_t withdrawals = 0;     // When it began.
};

CatchUp::CatchUp(Core& core, Task on_ready)
    : core_(core), on_ready_(std::move(on_ready)), unit_(std::make_unique<UnitOfWork>(core)), retry_(core.scheduler) {}

CatchUp::~CatchUp() = default;

Result<const Subscription*> CatchUp::subscribe(UnitOfWork& unit, SubscriptionDefinition definition, SessionId session) {
  Subscriptions& subscriptions = core_.subscriptions;
  PSGATE_CHECK(subscriptions.check_new(definition));
  if (subscribed_ == identities_.size()) {
    auto queue = subscriptions.provide_queue(*unit_, definition);
    if (!queue) return failure_of(queue);
    identities_.push_back({core_.ids.next(), std::move(*queue)});
  }
  const Identity& identity = identities_[subscribed_++];
  definition.number = identity.number;
  if (!identity.managed_queue.empty()) {
    definition.destination = identity.managed_queue;
    definition.destination_q_mgr.clear();
  }
  return subscriptions.create(unit, std::move(definition), session);
}

Result<std::size_t> CatchUp::send(UnitOfWork& unit, const Request& request) {
  subscribed_ = 0;
  const auto is_copy = [](const Subscription& copy, const Subscription* real) {
    return number_of(copy) == number_of(*real) && copy.destination() == real->destination();
  };
  if (job_ && !std::ranges::equal(job_->subscriptions, request.subscriptions, is_copy)) {
    unit_->roll_back_to(job_->start);  // An administrator has changed something since the last attempt.
    job_.reset();
  }
  if (!job_) {
    job_ = std::make_unique<Job>(request, unit_->mark(), core_.ids.next());
    job_->withdrawals = core_.retained.withdrawals();
  }
  is_pending_ = is_pending_ || !work();
  if (is_pending_) return fail(Reason::call_in_progress, "the retained publications are still being read");
  const std::unique_ptr<Job> job = std::move(job_);
  if (!job->sent) return job->sent;
  cancel_withdrawn(*job);
  unit.absorb(*unit_);
  for (std::size_t index = 0; index < job->subscriptions.size(); ++index) {
    const Subscription &copy = job->subscriptions[index], &real = *request.subscriptions[index];
    real.deliveries += copy.deliveries;
    real.last_delivery = std::max(real.last_delivery, copy.last_delivery);
  }
  return job->sent;
}

bool CatchUp::work() {
  Turn turn(core_.scheduler);
  return !job_->sent || (gather(turn) && deliver_all(turn));
}

bool CatchUp::gather(Turn& turn) {
  Job& job = *job_;
  const auto consider = [&](const Retained::Publication& publication) {
    if (publication.sequence > job.sent_up_to && !job.subscribed_to(publication.topic()).empty()) {
      job.due.insert(publication.sequence);
    }
  };
  const auto& by_topic = core_.retained.by_topic();
  for (; !job.unsearched.empty(); job.unsearched.erase(job.unsearched.begin()), job.searched_to.reset()) {
    const Pattern::Start& start = *job.unsearched.begin();
    for (auto next = job.searched_to ? by_topic.upper_bound(*job.searched_to) : by_topic.lower_bound(start.text);
         next != by_topic.end() && (start.is_whole ? next->first == start.text : next->first.starts_with(start.text));
         ++next) {
      if (next->second->sequence <= job.seen_up_to) consider(*next->second);
      if (!turn.is_over()) continue;
      job.searched_to = next->first;
      return yield(), false;
    }
  }
  if (alone_for_ != 0) return true;  // It gets the later ones as any subscription does.
  const auto& by_sequence = core_.retained.by_sequence();
  for (auto next = by_sequence.upper_bound(job.seen_up_to); next != by_sequence.end(); ++next) {
    job.seen_up_to = next->first;
    consider(next->second);
    if (turn.is_over()) return yield(), false;
  }
  return true;
}

bool CatchUp::deliver_all(Turn& turn) {
  Job& job = *job_;
  const auto& by_sequence = core_.retained.by_sequence();
  while (!job.due.empty()) {
    const auto found = by_sequence.find(*job.due.begin());
    if (found != by_sequence.end() && found->second.envelope.expires > core_.scheduler.now()) {
      if (!found->second.message->in_memory()) {
        core_.retained.load(found->second, lifeline_.guard([this] { proceed(); }));
        return read_ahead(), false;
      }
      if (const Status delivered = deliver_one(found->second); !delivered) {
        job.sent = failure_of(delivered);
        return true;
      }
    }
    job.sent_up_to = job.due.extract(job.due.begin()).value();
    if (!job.due.empty() && turn.is_over()) return yield(), false;
  }
  return true;
}

Status CatchUp::deliver_one(const Retained::Publication& publication) {
  Job& job = *job_;
  core_.bodies.keep_in_store(*publication.message);
  Offer offer(core_, publication);
  offer.turn_to(publication.delivery);
  std::vector<PatternIndex::Key> indexes = job.subscribed_to(offer.topic());
  std::ranges::sort(indexes);
  const std::size_t before = *job.sent;
  for (const std::size_t index : indexes) {
    // One that cannot be judged stays retained, so it need not keep anybody from subscribing.
    const Result<Obstacle> obstacle = obstacle_to(job.subscriptions[index], offer.facts());
    if (!obstacle) note_unjudged(core_, offer, job.subscriptions[index], 1, obstacle.error());
    if (obstacle != Obstacle::none) continue;
    PSGATE_CHECK(deliver(*unit_, offer, job.subscriptions[index]));
    ++*job.sent;
    if (job.one_copy) break;
  }
  if (alone_for_ == 0) job.delivered.push_back({publication.sequence, unit_->mark(), *job.sent - before});
  return {};
}

// A subscriber that has meanwhile had a newer publication must not get the older one after it.
void CatchUp::cancel_withdrawn(Job& job) {
  if (job.withdrawals == core_.retained.withdrawals()) return;
  UnitOfWork::Mark from = job.start;
  for (const auto& [sequence, end, copies] : job.delivered) {
    if (!core_.retained.by_sequence().contains(sequence)) {
      unit_->cancel(from, end);
      *job.sent -= copies;
    }
    from = end;
  }
}

void CatchUp::read_ahead() {
  const auto& by_sequence = core_.retained.by_sequence();
  const std::size_t budget = core_.bodies.prefetch_budget();
  std::size_t bytes = 0, count = 0;
  for (auto next = job_->due.begin(); next != job_->due.end() && bytes < budget && count++ < Queue::furthest_ahead;
       ++next) {
    const auto found = by_sequence.find(*next);
    if (found == by_sequence.end()) continue;
    bytes += found->second.message->size();
    core_.bodies.prefetch(found->second.message);
  }
}

// A delivery to another queue manager is a new body, so this too keeps to the pace of the disk.
void CatchUp::yield() {
  core_.bodies.when_within_limit(
      lifeline_.guard([this] { core_.scheduler.soon(lifeline_.guard([this] { proceed(); })); }));
}

void CatchUp::proceed() {
  if (core_.phase == Core::Phase::stopping) return;
  const bool is_unwanted = alone_for_ != 0 && core_.subscriptions.find(alone_for_) == nullptr;
  is_pending_ = !is_unwanted && !work();
  if (alone_for_ != 0) return commit_alone();
  if (!is_pending_ && on_ready_) Task(on_ready_).operator()();
}

void CatchUp::go_on_alone(UnitOfWork& unit, std::uint64_t subscription) {
  alone_for_ = subscription;
  unit.absorb(*unit_);
  unit.commit();
  commit_alone();
}

void CatchUp::commit_alone() {
  unit_->commit();
  if (const Subscription* real = core_.subscriptions.find(alone_for_)) {
    const Subscription& copy = job_->subscriptions.front();
    real->deliveries += std::exchange(copy.deliveries, 0);
    real->last_delivery = std::max(real->last_delivery, copy.last_delivery);
    // It is too late to refuse the subscription, so what it must get waits for it.
    if (!job_->sent) {
      if (!std::exchange(has_warned_, true)) {
        core_.warn(fmt::format("subscription '{}' has retained publications still to come, which are tried each second",
                               real->name),
                   job_->sent.error());
      }
      job_->sent = 0;
      is_pending_ = true;
      retry_.start(std::chrono::seconds(1), [this] { proceed(); });
    }
  }
  core_.checkpoints.set(fmt::format("{}{}", checkpoint_prefix, alone_for_),
                        is_pending_ ? pack(Progress{alone_for_, job_->sent_up_to}) : "");
  if (!is_pending_) job_.reset();
}

std::vector<std::unique_ptr<CatchUp>> CatchUp::resume_all(Core& core) {
  std::vector<std::unique_ptr<CatchUp>> all;
  for (const std::string& checkpoint : core.checkpoints.starting(checkpoint_prefix)) {
    Progress progress;
    if (!unpack(checkpoint, progress)) continue;
    Request request;
    if (const Subscription* subscription = core.subscriptions.find(progress.subscription)) {
      request.subscriptions.push_back(subscription);
    }
    CatchUp& resumed = *all.emplace_back(std::make_unique<CatchUp>(core));
    // Numbers and sequence numbers are drawn from one source, so the subscription's says what came before it.
    resumed.job_ = std::make_unique<Job>(request, 0, progress.subscription);
    resumed.job_->sent_up_to = progress.sent_up_to;
    resumed.alone_for_ = progress.subscription;
    resumed.is_pending_ = true;
    resumed.yield();
  }
  return all;
}

}  // namespace psgate::broker
