#include "broker/group/claims.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

// These bound one exchange. Those who are left out ask again.
constexpr std::size_t most_per_claim = 256, most_queues_per_exchange = 64;
// For the entries that other members have claimed since this one last heard.
constexpr std::size_t spare_candidates = 32;

}  // namespace

SharedEntry& Claims::shared_of(const Entry& entry) const {
  SharedEntry* shared = mirror_.find(entry.message->number());
  if (shared == nullptr) throw store::Failure("a shared message has gone from the group's tables while it was in use");
  return *shared;
}

bool Claims::is_held(const Entry& entry) const { return shared_of(entry).state == State::claimed; }

void Claims::ask_for(std::span<const EntryList::Found> entries, Task retry) {
  for (const EntryList::Found& found : entries) {
    if (!is_held(*found.entry)) wanted_.insert(found.entry->message->number());
  }
  group_.synchronize(std::move(retry));
}

void Claims::ask_for_first(const QueuePtr& queue, std::size_t count, Task retry) {
  wanted_first_[queue] += std::min(count, most_per_claim);
  group_.synchronize(std::move(retry));
}

std::shared_ptr<void> Claims::keep(const Entry& entry) {
  SharedEntry& shared = shared_of(entry);
  if (auto keeper = shared.keeper.lock()) return keeper;
  std::shared_ptr<void> keeper(&shared, lifeline_.guard([this, id = shared.id()](void*) {
    if (untaken_.contains(id)) group_.exchange_soon();
  }));
  shared.keeper = keeper;
  return keeper;
}

void Claims::take(const Entry& entry) {
  SharedEntry& shared = shared_of(entry);
  if (shared.state != State::claimed) throw std::logic_error("a shared message was taken without a claim");
  shared.shown_at.reset();
  mirror_.move(shared, State::taken);
  untaken_.erase(shared.id());
}

void Claims::remove(const Entry& entry) { group_.changes().removed.push_back(entry.message->number()); }

void Claims::give_back(const Entry& entry) {
  SharedEntry& shared = shared_of(entry);
  shared.entry.backout_count = entry.backout_count;
  untaken_.insert(shared.id());
  mirror_.move(shared, State::claimed);
  group_.exchange_soon();
}

void Claims::prepare(const Entry& entry, const std::string& branch) {
  mirror_.move(shared_of(entry), State::preparing);
  group_.changes().prepared_gets[branch].push_back(entry.message->number());
}

void Claims::expire(const Entry& entry) {
  SharedEntry& shared = shared_of(entry);
  // If it is held, it goes back first, so that there is one way to discard it.
  shared.keeper.reset();
  expired_.insert(shared.id());
  mirror_.move(shared, State::expired);
  group_.exchange_soon();
}

bool Claims::is_unused(std::uint64_t id) const {
  const SharedEntry* shared = mirror_.find(id);
  return shared == nullptr || shared->state != State::claimed || shared->keeper.expired();
}

bool Claims::has_unused() const {
  return std::ranges::any_of(untaken_, [this](std::uint64_t id) { return is_unused(id); });
}

store::GroupRequest Claims::next_request() {
  store::GroupRequest request;
  for (auto next = untaken_.begin(); next != untaken_.end();) {
    if (!is_unused(*next)) {
      ++next;
      continue;
    }
    if (SharedEntry* shared = mirror_.find(*next)) {
      request.released.push_back(*next);
      request.backouts.push_back(static_cast<std::uint64_t>(shared->entry.backout_count));
      if (shared->state == State::claimed) mirror_.move(*shared, State::free);
    }
    next = untaken_.erase(next);
  }

  for (std::set<std::uint64_t>* ids : {&wanted_, &expired_}) {
    store::GroupRequest::Claim claim;
    while (!ids->empty() && claim.candidates.size() < most_per_claim) {
      claim.candidates.push_back(ids->extract(ids->begin()).value());
    }
    claim.wanted = claim.candidates.size();
    if (claim.wanted > 0) request.claims.push_back(std::move(claim));
  }
  while (!wanted_first_.empty() && request.claims.size() < most_queues_per_exchange) {
    const auto wanted = wanted_first_.extract(wanted_first_.begin());
    store::GroupRequest::Claim claim{.wanted = std::min(wanted.mapped(), most_per_claim)};
    const EntryList& entries = wanted.key()->entries_as_they_stand();
    for (auto next = entries.first(); next && claim.candidates.size() < claim.wanted + spare_candidates;
         next = entries.first({}, next.position)) {
      if (!is_held(*next.entry)) claim.candidates.push_back(next.entry->message->number());
    }
    if (!claim.candidates.empty()) request.claims.push_back(std::move(claim));
  }
  if (!wanted_.empty() || !expired_.empty() || !wanted_first_.empty()) group_.exchange_soon();
  asked_ = request.claims;
  return request;
}

void Claims::follow(std::map<std::uint64_t, std::optional<store::StoredMessage>> granted) {
  for (const std::uint64_t id : std::exchange(contended_, {})) {
    SharedEntry* shared = mirror_.find(id);
    if (shared != nullptr && shared->state == State::contended) mirror_.move(*shared, State::free);
  }
  // One that was passed over, and still seems free, was locked. Left in view, it would be asked for in vain.
  for (const auto& [candidates, wanted] : std::exchange(asked_, {})) {
    std::size_t got = 0;
    for (auto id = candidates.begin(); id != candidates.end() && got < wanted; ++id) {
      SharedEntry* shared = mirror_.find(*id);
      if (granted.contains(*id)) {
        ++got;
      } else if (shared != nullptr && (shared->state == State::free || shared->state == State::expired)) {
        mirror_.move(*shared, State::contended);
        contended_.insert(*id);
      }
    }
  }

  for (auto& [id, body] : granted) {
    SharedEntry* shared = mirror_.find(id);
    if (shared == nullptr) continue;
    if (Content content{.provenance = {Principal::nobody()}}; body && unpack_content(body->record, content)) {
      content.data = std::move(body->data);
      core_.bodies.readmit(*shared->entry.message, std::make_shared<const Content>(std::move(content)));
    }
    if (shared->state == State::expired) {
      expired_.erase(id);
      mirror_.move(*shared, State::taken);
      discard_expired(*shared);
      continue;
    }
    untaken_.insert(id);
    if (shared->state != State::set_aside) mirror_.move(*shared, State::claimed);
  }
}

// The report is stored in the same batch as the removal, so there is only ever one.
void Claims::discard_expired(const SharedEntry& shared) {
  ++core_.statistics.expired;
  if (shared.home->queue) ++shared.home->queue->activity.count().expired;
  if (!shared.entry.envelope.report_expiry) return remove(shared.entry);
  core_.bodies.load(shared.entry.message, lifeline_.guard([this, expired = shared.entry](const Status& loaded) {
    UnitOfWork unit(core_);
    loaded ? send_report(unit, expired, Report::expiry) : core_.warn("an expiry was not reported", loaded.error());
    remove(expired);
    unit.commit();
  }));
}

}  // namespace psgate::broker
