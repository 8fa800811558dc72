#include "broker/pubsub/publishers.hpp"

#include "broker/core.hpp"
#include "broker/record.hpp"
#include "broker/stored_entries.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {
namespace {

std::size_t weight_of(const Publisher& publisher) { return broker::weight_of(publisher.topic.size()); }

Roll::Line line_of(const Publisher& publisher) {
  return {publisher.stream, publisher.topic, publisher.anonymous, publisher.number};
}

}  // namespace

Publishers::Publishers(Core& core) : core_(core), expiry_timer_(core.scheduler) {}

Publishers::Key Publishers::key_of(const Publisher& publisher) {
  return {publisher.address.queue, publisher.address.q_mgr, publisher.correl_id, publisher.stream, publisher.topic};
}

Status Publishers::change(UnitOfWork& unit, PublisherChanges changes) {
  std::size_t added = 0;
  for (const Publisher& publisher : changes.saved) {
    if (publisher.durable) PSGATE_CHECK(check_space(core_));
    if (!by_identity_.contains(key_of(publisher))) added += weight_of(publisher);
  }
  if (added > 0 && weight_ + added > core_.limits.publishers) {
    return fail(Reason::resource_problem,
                "as many publishers are registered as --max-publishers {} allows; see CLEAR PUBLISHER",
                core_.limits.publishers);
  }
  unit.add(std::move(changes));
  return {};
}

void Publishers::commit(PublisherChanges changes) {
  const bool took_implicit = takes_implicit();
  for (const std::uint64_t number : changes.removed) remove(number);
  for (Publisher& publisher : changes.saved) save(std::move(publisher));
  if (took_implicit && !takes_implicit()) {
    core_.warn("a Publish no longer registers its publisher",
               {Reason::resource_problem, "half of --max-publishers is in use; see CLEAR PUBLISHER"});
  }
}

void Publishers::remove_all_for(const std::string& temporary_queue) {
  for (auto next = by_identity_.lower_bound({temporary_queue, {}, {}, {}, {}});
       next != by_identity_.end() && next->second->address == Address{temporary_queue};) {
    remove((next++)->second->number);
  }
}

bool Publishers::takes_implicit() const { return 2 * weight_ < core_.limits.publishers; }

const Publisher* Publishers::find(std::uint64_t number) const {
  const auto found = by_number_.find(number);
  return found != by_number_.end() ? &found->second : nullptr;
}

const Publisher* Publishers::find(const Address& address, const CorrelId& correl_id, std::string_view stream,
                                  std::string_view topic) const {
  const auto found = by_identity_.find({address.queue, address.q_mgr, correl_id, stream, topic});
  return found != by_identity_.end() ? found->second : nullptr;
}

std::vector<const Publisher*> Publishers::starting(const Address& address, const CorrelId& correl_id,
                                                   std::string_view stream, std::string_view start) const {
  std::vector<const Publisher*> found;
  for (auto next = by_identity_.lower_bound({address.queue, address.q_mgr, correl_id, stream, start});
       next != by_identity_.end(); ++next) {
    const Publisher& one = *next->second;
    if (one.address != address || one.correl_id != correl_id || one.stream != stream || !one.topic.starts_with(start))
      break;
    found.push_back(&one);
  }
  return found;
}

void Publishers::install(Publisher publisher) {
  const std::uint64_t number = publisher.number;
  const Publisher& kept = by_number_.emplace(number, std::move(publisher)).first->second;
  by_identity_.emplace(key_of(kept), &kept);
  roll_.add(line_of(kept));
  weight_ += weight_of(kept);
  announce(kept);
  if (kept.expires == never) return;
  by_expiry_.emplace(kept.expires, number);
  schedule_expiry();
}

void Publishers::save(Publisher publisher) {
  if (const auto former = by_identity_.find(key_of(publisher)); former != by_identity_.end()) {
    remove(former->second->number);
  }
  publisher.number = core_.ids.next();
  if (publisher.durable) {
    core_.committer.record(
        store::PutObject{std::string(Publisher::stored_kind), std::to_string(publisher.number), pack(publisher)});
  }
  install(std::move(publisher));
}

void Publishers::remove(std::uint64_t number) {
  const auto node = by_number_.extract(number);
  if (node.empty()) return;
  const Publisher& publisher = node.mapped();
  by_identity_.erase(key_of(publisher));
  by_expiry_.erase({publisher.expires, number});
  roll_.remove(line_of(publisher));
  weight_ -= weight_of(publisher);
  if (publisher.durable) {
    core_.committer.record(store::DropObject{std::string(Publisher::stored_kind), std::to_string(number)});
  }
  announce(publisher);
}

void Publishers::announce(const Publisher& publisher) const {
  if (core_.on_roll_change) core_.on_roll_change({Role::publisher, line_of(publisher)});
}

void Publishers::schedule_expiry() {
  if (by_expiry_.empty()) return;
  expiry_timer_.start(std::max(by_expiry_.begin()->first - core_.scheduler.now(), Duration(1)), [this] {
    for (Turn turn(core_.scheduler); !by_expiry_.empty() && by_expiry_.begin()->first <= core_.scheduler.now();) {
      remove(by_expiry_.begin()->second);
      if (turn.is_over()) break;
    }
    schedule_expiry();
  });
}

}  // namespace psgate::broker
