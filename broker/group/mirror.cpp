#include "broker/group/mirror.hpp"

#include "broker/core.hpp"
#include "broker/group/claims.hpp"
#include "broker/objects/attributes.hpp"
#include "broker/queues/triggers.hpp"
#include "broker/record.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

// The keys of the group's objects are "queue NAME" and "use NAME EPOCH".
constexpr std::string_view definition_prefix = "queue ", use_prefix = "use ";

constexpr auto object_not_unique = static_cast<Reason>(2343);

std::string key_of_definition(const std::string& queue) { return std::string(definition_prefix) + queue; }
std::string key_of_use(const std::string& queue, store::Epoch epoch) {
  return fmt::format("{}{} {}", use_prefix, queue, epoch);
}

std::size_t memory_until_stored(const Entry& entry) { return entry.message->size() + 1024; }

SharedEntry::State state_for(store::Epoch holder, store::Epoch own, SharedEntry::State before) {
  using enum SharedEntry::State;
  if (holder == store::holders::prepared_put) return put_by_branch;
  if (holder != own && holder != store::holders::nobody) return held;
  if (before == expired) return expired;
  // Unless this member knows that it holds it, a release is on its way.
  return holder == own && (before == claimed || before == taken || before == preparing) ? before : free;
}

}  // namespace

SharedQueue& Mirror::named(const std::string& name) {
  const auto found = queues_.find(name);
  return found != queues_.end() ? found->second : queues_[name] = {.name = name};
}

SharedEntry* Mirror::find(std::uint64_t id) {
  const auto found = entries_.find(id);
  return found != entries_.end() ? &found->second : nullptr;
}

void Mirror::follow(const std::string& key, const std::string& record) {
  if (key.starts_with(use_prefix)) {
    SharedQueue& shared = named(key.substr(use_prefix.size(), key.rfind(' ') - use_prefix.size()));
    if (key == key_of_use(shared.name, group_.epoch())) return;
    if (!unpack(record, shared.others[key])) shared.others.erase(key);
    return add_up(shared);
  }
  if (!key.starts_with(definition_prefix)) return;
  SharedQueue& shared = named(key.substr(definition_prefix.size()));
  if (record.empty()) {
    shared.definition.reset();
    if (const QueuePtr doomed = shared.queue) core_.catalog.destroy(doomed);
    return;
  }
  auto definition = unpack_definition(noun_of(Kind::queue), record);
  if (!definition) {
    throw store::Failure(
        fmt::format("group {} has a definition of queue {} that this psgate cannot read", group_.name(), shared.name));
  }
  shared.definition = std::get<QueueDefinition>(std::move(*definition));
  install(shared);
}

void Mirror::define(const QueueDefinition& definition) {
  group_.changes().objects[key_of_definition(definition.name)] = {pack_definition(definition)};
  SharedQueue& shared = named(definition.name);
  shared.definition = definition;
  install(shared);
}

void Mirror::install(SharedQueue& shared) {
  if (!shared.definition) return;
  Catalog& catalog = core_.catalog;
  if (const QueuePtr own = catalog.queue(shared.name); own && !own->is_shared()) {
    return core_.warn(fmt::format("queue {} cannot be used here", shared.name), check_unique(*own).error());
  }
  catalog.install(*shared.definition);
  catalog.announce(Kind::queue);
  if (std::exchange(shared.queue, catalog.queue(shared.name))) return;
  add_up(shared);
  if (shared.entries == 0) return;
  for (auto& [id, entry] : entries_) {
    if (entry.home == &shared) move(entry, entry.state);
  }
}

void Mirror::note_deleted(const Queue& queue) {
  const auto found = queues_.find(queue.name());
  if (found == queues_.end()) return;
  SharedQueue& shared = found->second;
  if (!queue.is_shared()) return install(shared);
  // It has none left if another member has deleted it.
  if (std::exchange(shared.definition, std::nullopt)) group_.changes().objects[key_of_definition(shared.name)] = {};
  hide_all(shared);
  shared.queue.reset();
  announce(shared, {});
  core_.catalog.announce(Kind::queue);
}

void Mirror::clear(const Queue& queue) {
  group_.changes().cleared.push_back(queue.name());
  hide_all(named(queue.name()));
}

void Mirror::hide_all(SharedQueue& shared) {
  if (shared.entries == 0) return;
  for (auto& [id, entry] : entries_) {
    if (entry.home == &shared) entry.shown_at.reset();
  }
}

void Mirror::follow(const store::GroupNews::Entry& news) {
  SharedEntry* known = find(news.id);
  if (news.queue.empty()) {
    if (known == nullptr) return;
    move(*known, State::set_aside);
    --known->home->entries;
    return void(entries_.erase(news.id));
  }
  if (known == nullptr) {
    auto entry = unpack_entry({.sequence = news.id, .record = news.record});
    if (!entry) return set_aside(news.queue, news.id, entry.error());
    entry->message = core_.bodies.add_shared(news.id, news.size);
    entry->sequence = 0;
    entry->kept = false;
    if (entry->delivery) entry->delivery = core_.deliveries.share_loaded(*entry->delivery);
    known = &entries_.emplace(news.id, SharedEntry{&named(news.queue), std::move(*entry)}).first->second;
    ++known->home->entries;
  } else if (known->state == State::set_aside) {
    return;
  }
  // Sequence numbers are this member's own, so that they rise in the order in which entries appear here.
  const State state = state_for(news.holder, group_.epoch(), known->state);
  if (known->entry.sequence == 0 && state != State::put_by_branch) known->entry.sequence = core_.ids.next();
  if (news.backouts > known->entry.backout_count) {
    known->entry.backout_count = std::min(news.backouts, greatest_count);
    hide(*known);
  }
  move(*known, state);
}

void Mirror::move(SharedEntry& shared, State state) {
  SharedQueue& home = *shared.home;
  const State before = std::exchange(shared.state, state);
  const auto recount = [&](std::size_t& count, auto... states) {
    const bool was = ((before == states) || ...), is = ((state == states) || ...);
    if (was != is) is ? ++count : --count;
    return was != is;
  };
  const bool puts_changed = recount(home.prepared_puts, State::put_by_branch);
  if (recount(home.held, State::held, State::preparing) || puts_changed) add_up(home);
  state == State::free || state == State::claimed ? show(shared) : hide(shared);
}

void Mirror::show(SharedEntry& shared) {
  const QueuePtr queue = shared.home->queue;
  if (!queue || shared.shown_at) return;
  if (shared.entry.envelope.expires <= core_.scheduler.now()) return group_.claims().expire(shared.entry);
  shared.shown_at = queue->position_for(shared.entry);
  // A search may have gone past its place while it was hidden.
  if (std::exchange(shared.home->newest, std::max(shared.home->newest, shared.entry.sequence)) >=
      shared.entry.sequence) {
    queue->note_comeback(*shared.shown_at);
  }
  queue->insert(shared.entry, *shared.shown_at);
  trigger_for_arrival(core_, *queue, shared.entry.envelope.priority);
}

void Mirror::hide(SharedEntry& shared) {
  if (const auto position = std::exchange(shared.shown_at, std::nullopt)) shared.home->queue->withdraw(*position);
}

void Mirror::doubt(const Entry& entry, const Error& cause, Task done) {
  group_.synchronize([this, id = entry.message->number(), cause, done = std::move(done)] {
    if (SharedEntry* shared = find(id); shared != nullptr && shared->shown_at) {
      move(*shared, State::set_aside);
      set_aside(shared->home->name, id, cause);
    }
    done();
  });
}

void Mirror::set_aside(std::string_view queue, std::uint64_t id, const Error& cause) {
  ++core_.statistics.set_aside;
  core_.warn(fmt::format("message {} of shared queue {} is set aside, and stays in the group's tables", id, queue),
             cause);
}

Status Mirror::check_unique(const Queue& queue) const {
  if (queue.is_shared()) return {};
  const auto found = queues_.find(queue.name());
  if (found == queues_.end() || !found->second.definition) return {};
  return fail(object_not_unique, "this member has a queue {} of its own, and so has group {}; delete one of them",
              queue.name(), group_.name());
}

Status Mirror::check_unique(const Route& route) const {
  for (const Queue* queue : {route.named.get(), route.via.get(), route.target.get()}) {
    if (queue != nullptr) PSGATE_CHECK(check_unique(*queue));
  }
  return {};
}

Status Mirror::check_put(const Queue& queue, const Entry& entry) const {
  constexpr std::size_t most_mebibytes = 256;
  if (!queue.is_shared()) return check_unique(queue);
  if (entry.deferred) {
    return fail(Reason::option_not_valid_for_type, "{} is a shared queue, so a put cannot be deferred", queue.name());
  }
  if (unstored_bytes_ + memory_until_stored(entry) <= most_mebibytes << 20) return {};
  return fail(Reason::q_space_not_available, "this member already has {} MiB of uncommitted puts to shared queues",
              most_mebibytes);
}

void Mirror::reserve(const Queue& queue, const Entry& entry) {
  unstored_bytes_ += memory_until_stored(entry);
  if (puts_to_announce(queue) != named(queue.name()).announced.puts) note_use(queue);
}

void Mirror::unreserve(const Queue& queue, const Entry& entry) {
  unstored_bytes_ -= memory_until_stored(entry);
  if (named(queue.name()).announced.puts > 0) note_use(queue);
}

void Mirror::store(const steps::Put& put, const std::string& branch) {
  Queue& queue = *put.queue;
  group_.changes().puts.push_back({queue.name(),
                                   pack(put.entry),
                                   pack_content(*put.content),
                                   {put.content, &put.content->data},
                                   put.entry.backout_count,
                                   branch});
  ++queue.syncing_;
  // In the same batch, so that no other member counts the message twice.
  if (SharedQueue& shared = named(queue.name()); shared.announced.puts > 0) announce(shared, shared.announced);

  const Ticket ticket = core_.committer.latest();
  const auto [storing, is_first] = storing_.try_emplace(ticket);
  ++storing->second.puts[put.queue];
  storing->second.bytes += memory_until_stored(put.entry);
  if (!is_first) return;
  core_.committer.when_synced(ticket, lifeline_.guard([this, ticket] { stored_to_ = ticket; }));
}

// Near the limit each put counts, and one whose handle has gone must still keep the queue from being deleted.
std::size_t Mirror::puts_to_announce(const Queue& queue) {
  constexpr std::size_t step = 100;
  const std::size_t puts = queue.reserved_ - queue.syncing_;
  return Group::is_nearly_full(queue) || queue.open_handles_ == 0 ? puts : puts / step * step;
}

void Mirror::note_use(const Queue& queue) {
  used_.insert(&named(queue.name()));
  group_.exchange_soon();
}

void Mirror::begin_exchange() {
  mirrored_to_ = stored_to_;
  for (SharedQueue* shared : std::exchange(used_, {})) {
    const Queue* queue = shared->queue.get();
    if (queue == nullptr) continue;
    announcing_.emplace_back(shared, MemberUse{queue->open_handles_, queue->input_handles_, queue->output_handles_,
                                               queue->input_handles_ > 0 && queue->exclusive_});
  }
}

void Mirror::end_exchange() {
  while (!storing_.empty() && storing_.begin()->first <= mirrored_to_) {
    const Storing stored = std::move(storing_.extract(storing_.begin()).mapped());
    unstored_bytes_ -= stored.bytes;
    for (const auto& [queue, count] : stored.puts) queue->reserved_ -= count, queue->syncing_ -= count;
  }
  for (const auto& [shared, use] : std::exchange(announcing_, {})) {
    if (shared->queue) announce(*shared, use);
  }
}

void Mirror::announce(SharedQueue& shared, MemberUse use) {
  use.puts = shared.queue ? puts_to_announce(*shared.queue) : 0;
  if (std::exchange(shared.announced, use) == use) return;
  group_.changes().objects[key_of_use(shared.name, group_.epoch())] = {use == MemberUse() ? "" : pack(use), true};
}

void Mirror::add_up(SharedQueue& shared) {
  if (!shared.queue) return;
  UseElsewhere sum{.puts = shared.prepared_puts, .gets = shared.held};
  for (const auto& [key, use] : shared.others) {
    sum.handles += use.handles;
    sum.inputs += use.inputs;
    sum.outputs += use.outputs;
    sum.exclusive = sum.exclusive || use.exclusive;
    sum.puts += use.puts;
  }
  Queue& queue = *shared.queue;
  const UseElsewhere before = std::exchange(queue.elsewhere_, sum);
  if (before.gets > 0 && sum.gets == 0 && queue.definition().strict_order) queue.wake_all();
  if (before.inputs > 0 && sum.inputs == 0) trigger_for_backlog(core_, queue);
}

}  // namespace psgate::broker
