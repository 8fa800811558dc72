#include "broker/group/group.hpp"

#include "broker/core.hpp"
#include "broker/group/claims.hpp"
#include "broker/group/shared_branches.hpp"

namespace psgate::broker {
namespace {

// Mere gets can wait for the next exchange, unless they make room that someone may be short of.
bool is_worth_telling(const store::GroupChanges& changes, Mirror& mirror) {
  const auto makes_room = [&](std::uint64_t id) {
    const SharedEntry* gone = mirror.find(id);
    return gone != nullptr && gone->home->queue && Group::is_nearly_full(*gone->home->queue);
  };
  return !changes.cleared.empty() || !changes.objects.empty() || !changes.puts.empty() ||
         !changes.prepared_gets.empty() || !changes.commits.empty() || std::ranges::any_of(changes.removed, makes_room);
}

}  // namespace

Group::Group(Core& core, store::GroupStore& store)
    : core_(core),
      store_(store),
      mirror_(std::make_unique<Mirror>(core, *this)),
      claims_(std::make_unique<Claims>(core, *this)),
      branches_(std::make_unique<SharedBranches>(core, *this)) {
  core.bodies.read_shared = std::bind_front(&store::GroupStore::read, &store);
}

Group::~Group() = default;

void Group::start() {
  store::GroupNews all = store_.start(lifeline_.guard([this] { exchange_soon(); }));
  follow_objects(all);
  for (const store::GroupNews::Entry& entry : all.entries) mirror_->follow(entry);
}

// The margin is for the puts that are on their way, which far from the limit nobody waits to hear of.
bool Group::is_nearly_full(const Queue& queue) {
  constexpr std::size_t margin = 1000;
  return std::cmp_greater_equal(queue.depth() + margin, queue.definition().max_depth);
}

store::GroupChanges& Group::changes() {
  Committer& committer = core_.committer;
  if (!committer.is_sent(open_ticket_)) return *open_changes_.lock();
  const auto fresh = std::make_shared<store::GroupChanges>();
  fresh->epoch = epoch();
  committer.record(store::ChangeGroup{fresh});
  open_changes_ = fresh;
  open_ticket_ = committer.latest();
  // The NOTIFY comes afterwards, since PostgreSQL syncs the transactions that have one singly.
  committer.when_synced(open_ticket_, lifeline_.guard([this, fresh] {
    if (!is_worth_telling(*fresh, *mirror_)) return;
    has_news_for_others_ = true;
    exchange_soon();
  }));
  return *fresh;
}

void Group::synchronize(Task task) {
  awaiting_next_.push_back(std::move(task));
  exchange_soon();
}

void Group::exchange_soon() {
  if (std::exchange(wants_exchange_, true) || is_exchanging_) return;
  core_.scheduler.soon(lifeline_.guard([this] { exchange(); }));
}

// One at a time, so that all who ask meanwhile share the next.
void Group::exchange() {
  wants_exchange_ = false;
  is_exchanging_ = true;
  awaiting_this_ = std::exchange(awaiting_next_, {});
  store::GroupRequest request = claims_->next_request();
  request.wakes_others = std::exchange(has_news_for_others_, false);
  mirror_->begin_exchange();
  counts_.releases += request.released.size();
  store_.exchange(std::move(request), lifeline_.guard([this](store::GroupNews news) {
    counts_.claims += news.granted.size();
    follow_objects(news);
    absorb(std::make_shared<store::GroupNews>(std::move(news)), 0);
  }));
}

void Group::follow_objects(store::GroupNews& news) {
  if (!news.members.empty()) {
    members_ = std::move(news.members);
    QueueManagerDefinition q_mgr = core_.catalog.queue_manager();
    q_mgr.group = name();
    q_mgr.group_members.clear();
    for (const store::GroupMember& member : members_) q_mgr.group_members.push_back(member.name);
    core_.catalog.install(std::move(q_mgr));
  }
  for (const auto& [key, record] : news.objects) {
    key.starts_with(SharedBranches::key_prefix) ? branches_->follow(key, record) : mirror_->follow(key, record);
  }
}

void Group::absorb(const std::shared_ptr<store::GroupNews>& news, std::size_t next_entry) {
  for (Turn turn(core_.scheduler); next_entry < news->entries.size();) {
    mirror_->follow(news->entries[next_entry++]);
    if (!turn.is_over()) continue;
    return core_.scheduler.soon(lifeline_.guard([this, news, next_entry] { absorb(news, next_entry); }));
  }
  claims_->follow(std::move(news->granted));
  mirror_->end_exchange();
  for (const Task& task : std::exchange(awaiting_this_, {})) task();
  is_exchanging_ = false;
  if (std::exchange(wants_exchange_, false) || claims_->has_unused()) exchange_soon();
}

void Group::in_turnstile(Task task) {
  at_turnstile_.push_back(std::move(task));
  if (!is_entering_) enter();
}

// Its own last changes must be in the mirror too.
void Group::enter() {
  is_entering_ = true;
  store_.enter(lifeline_.guard([this] {
    core_.committer.when_synced(open_ticket_, lifeline_.guard([this] { synchronize([this] { run_inside(); }); }));
  }));
}

void Group::run_inside() {
  is_inside_ = true;
  Turn turn(core_.scheduler);
  for (bool is_over = false; !at_turnstile_.empty() && !is_over; is_over = turn.is_over()) {
    const Task task = std::move(at_turnstile_.front());
    at_turnstile_.pop_front();
    task();
  }
  is_inside_ = false;
  const Task leave = lifeline_.guard([this] {
    core_.committer.when_synced(open_ticket_, lifeline_.guard([this] {
      store_.leave();
      is_entering_ = false;
      if (!at_turnstile_.empty()) enter();
    }));
  });
  mirror_->has_use_to_announce() ? synchronize(leave) : leave();
}

}  // namespace psgate::broker
