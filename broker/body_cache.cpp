#include "broker/body_cache.hpp"

#include <algorithm>
#include <unordered_set>

#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

using Home = Message::Home;

// With the descriptor, the provenance and the allocations that hold them.
std::size_t memory_for(std::size_t size) { return size + 448; }

std::size_t memory_of(const Content& content) {
  constexpr std::size_t allocations = 96;
  return memory_for(content.data.size()) +
         (content.delay ? sizeof(Delay) + allocations + content.delay->topic.size() : 0);
}

store::PutMessage row_of(const Message& message) {
  const std::shared_ptr<const Content>& content = message.content();
  return {message.number(), pack_content(*content), {content, &content->data}};
}

Result<Content> content_of(const Message& message, store::StoredMessage stored) {
  Content content{.data = std::move(stored.data), .provenance = {Principal::nobody()}};
  if (unpack_content(stored.record, content)) return content;
  return fail(Reason::object_damaged, "the store's message {} is damaged", message.number());
}

}  // namespace

Message::~Message() {
  const boost::intrusive_ptr<BodiesInMemory> bodies(held_->among, false);
  if (bodies->cache != nullptr) {
    bodies->cache->forget(*this);
  } else if (in_memory_) {
    bodies->at(held_->place).erase(held_);
  }
}

BodyCache::BodyCache(Scheduler& scheduler, Committer& store, store::Journal& overflow, std::size_t limit)
    : scheduler_(scheduler),
      store_(store),
      overflow_(scheduler, overflow),
      limit_(limit),
      held_bodies_(new BodiesInMemory) {
  held_bodies_->cache = this;
}

MessagePtr BodyCache::add(std::uint64_t number, Content content) {
  MessagePtr message = new Message(*held_bodies_, number, content.data.size(), Home::memory);
  ++absent_;
  hold(*message, std::make_shared<const Content>(std::move(content)));
  return message;
}

MessagePtr BodyCache::add_stored(std::uint64_t number, std::size_t size) {
  ++absent_;
  return new Message(*held_bodies_, number, size, Home::store);
}

MessagePtr BodyCache::add_shared(std::uint64_t id, std::size_t size) {
  ++absent_;
  return new Message(*held_bodies_, id, size, Home::group);
}

Result<Provenance> BodyCache::restore(Message& message, store::StoredMessage stored) {
  return content_of(message, std::move(stored)).map([&](Content content) {
    Provenance provenance = content.provenance;
    if (!message.in_memory_ && bytes_ + memory_for(message.size_) <= limit_ / 4) {
      hold(message, std::make_shared<const Content>(std::move(content)));
    }
    return provenance;
  });
}

void BodyCache::destine_for_store(Message& message) {
  if (message.home_ == Home::store || message.home_ == Home::bound_for_store) return;
  if (message.home_ == Home::overflow) overflow_.record(store::DropMessage{message.number_});
  message.home_ = Home::bound_for_store;
  store_.promise(space_for(message.size_));
}

void BodyCache::count_stored_entry(Message& message) {
  ++message.stored_entries_;
  destine_for_store(message);
  if (message.home_ == Home::bound_for_store) write_to_store(message);
}

void BodyCache::discount_stored_entry(Message& message) {
  if (--message.stored_entries_ > 0 || !message.in_memory_ || message.stays_stored_) return;
  store_.record(store::DropMessage{message.number_});
  message.home_ = Home::memory;
}

void BodyCache::write_to_store(Message& message) {
  store_.promise(-space_for(message.size_));
  store_.record(row_of(message));
  message.home_ = Home::store;
  message.held_->written = store_.latest();
}

void BodyCache::hold(Message& message, std::shared_ptr<const Content> content) {
  auto& recent = held_bodies_->at(Place::recent);
  bytes_ += memory_of(*content);
  message.held_ = recent.insert(recent.end(), {held_bodies_.get(), &message, std::move(content)});
  message.in_memory_ = true;
  --absent_;
  schedule_trim();
}

void BodyCache::release(Message& message) {
  bytes_ -= memory_of(*message.content());
  if (message.held_->place == Place::backlog) backlog_bytes_ -= memory_of(*message.content());
  held_bodies_->at(message.held_->place).erase(message.held_);
  message.held_ = held_bodies_->absent.begin();
  message.in_memory_ = false;
  ++absent_;
}

void BodyCache::move_to(Place place, Message& message) {
  const Place before = std::exchange(message.held_->place, place);
  if (before == Place::backlog) backlog_bytes_ -= memory_of(*message.content());
  if (place == Place::backlog) backlog_bytes_ += memory_of(*message.content());
  held_bodies_->at(place).splice(held_bodies_->at(place).end(), held_bodies_->at(before), message.held_);
}

void BodyCache::note_queued(Message& message, std::size_t ahead) {
  const std::size_t deep = limit_ / 2 / memory_for(0);  // Those ahead may be empty.
  if (ahead <= deep) return;
  // A large body stays out, or it alone could make every putter wait.
  const auto add = [this](Message& one) {
    if (one.size_ <= backlog_limit() / 16) move_to(Place::backlog, one);
  };
  // Those that came before the queue was so deep follow, one with each newcomer.
  const auto& recent = held_bodies_->at(Place::recent);
  if (!recent.empty() && recent.front().message->number_ + deep < message.number_) add(*recent.front().message);
  if (message.in_memory_ && message.held_->place == Place::recent) add(message);
  schedule_trim();
}

void BodyCache::forget(Message& message) {
  if (message.in_memory_) release(message);
  --absent_;
  if (message.home_ == Home::bound_for_store) store_.promise(-space_for(message.size_));
  if (message.home_ == Home::overflow) overflow_.record(store::DropMessage{message.number_});
  if (message.home_ == Home::store && message.stored_entries_ == 0) store_.record(store::DropMessage{message.number_});
}

bool BodyCache::has_room_for(std::size_t size) const {
  const std::size_t total = bytes_ + memory_for(size);
  return total <= limit_ || overflow_.room() >= static_cast<std::int64_t>(total);
}

void BodyCache::when_within_limit(Task task) {
  if (is_within_limit()) return task();
  waiting_.push_back(std::move(task));
  schedule_trim();
}

void BodyCache::schedule_trim() {
  if ((bytes_ <= limit_ / 2 && backlog_bytes_ <= backlog_limit() / 2) || std::exchange(trimming_, true)) return;
  scheduler_.soon(lifeline_.guard([this] { trim(); }));
}

void BodyCache::trim() {
  auto& stuck = held_bodies_->at(Place::stuck);
  if (!stuck.empty() && overflow_.room() >= space_for(stuck.front().message->size_)) {
    while (!stuck.empty()) move_to(Place::recent, *stuck.front().message);
  }

  std::size_t leaving = 0;
  Ticket in_store = 0, in_overflow = 0;
  const auto evict = [&](Place place, const std::size_t& held, std::size_t limit) {
    const std::size_t target = limit / 2 - limit / 32;  // Below the mark, so that bodies are written in batches.
    auto& bodies = held_bodies_->at(place);
    for (auto next = bodies.begin(); next != bodies.end() && held > target + leaving;) {
      Message& message = *next++->message;
      const Committer* writer = write_out(message);
      if (writer == nullptr) {
        move_to(Place::stuck, message);
      } else if (writer->is_synced(message.held_->written)) {
        release(message);
      } else {
        leaving += memory_of(*message.content());
        Ticket& awaited = writer == &store_ ? in_store : in_overflow;
        awaited = std::max(awaited, message.held_->written);
      }
    }
  };
  evict(Place::backlog, backlog_bytes_, backlog_limit());
  evict(Place::recent, bytes_, limit_);

  trimming_ = leaving > 0;
  if (trimming_) {
    store_.when_synced(in_store, lifeline_.guard([this, in_overflow] {
      overflow_.when_synced(in_overflow, [this] { scheduler_.soon(lifeline_.guard([this] { trim(); })); });
    }));
  }
  // With nothing leaving, waiting would not help.
  if (!is_within_limit() && trimming_) return;
  for (const Task& task : std::exchange(waiting_, {})) task();
}

Committer* BodyCache::write_out(Message& message) {
  if (message.home_ == Home::bound_for_store) write_to_store(message);
  if (message.home_ == Home::memory) {
    if (overflow_.room() < space_for(message.size_)) return nullptr;
    overflow_.record(row_of(message));
    message.home_ = Home::overflow;
    message.held_->written = overflow_.latest();
  }
  return message.home_ == Home::overflow ? &overflow_ : &store_;
}

void BodyCache::load(MessagePtr message, std::function<void(const Status&)> done) {
  message->wanted_ = true;
  wanted_.push_back({std::move(message), std::move(done)});
  read_next();
}

void BodyCache::prefetch(const MessagePtr& message) {
  if (!message->is_at_hand()) load(message, {});
}

void BodyCache::readmit(Message& message, std::shared_ptr<const Content> content) {
  if (!message.in_memory_) hold(message, std::move(content));
}

std::size_t BodyCache::prefetch_budget() const {
  return absent_ == 0 ? 0 : std::min(limit_ / 32, std::size_t{512} << 10);
}

// One batch at a time, so that however many are waiting, they bring in no more than can leave.
void BodyCache::read_next() {
  if (!reading_.empty() || wanted_.empty()) return;
  const Home home = wanted_.front().message->home_;
  std::vector<std::uint64_t> numbers;
  std::unordered_set<const Message*> seen;
  for (std::size_t bytes = 0; !wanted_.empty() && bytes <= limit_ / 32 && wanted_.front().message->home_ == home;) {
    Wanted& next = reading_.emplace_back(std::move(wanted_.front()));
    wanted_.pop_front();
    const Message& message = *next.message;
    if (!seen.insert(&message).second) continue;
    bytes += memory_for(message.size_);
    if (message.in_memory_) next.content = message.content();
    if (!message.in_memory_) numbers.push_back(message.number_);
  }
  const auto done = lifeline_.guard([this](auto results) { finish_reading(std::move(results)); });
  if (home == Home::group) return read_shared(std::move(numbers), done);
  (home == Home::store ? store_ : overflow_).journal().read(std::move(numbers), done);
}

void BodyCache::finish_reading(std::vector<store::Journal::Read> results) {
  std::unordered_map<const Message*, Status> outcomes;
  auto result = results.begin();
  for (Wanted& one : reading_) {
    Message& message = *one.message;
    const auto [outcome, is_first] = outcomes.try_emplace(&message);
    if (!is_first) continue;
    message.wanted_ = false;
    if (one.content) {
      if (!message.in_memory_) hold(message, std::move(one.content));
    } else if (auto* stored = std::get_if<store::StoredMessage>(&*result++)) {
      outcome->second = content_of(message, std::move(*stored)).map([&](Content content) {
        if (!message.in_memory_) hold(message, std::make_shared<const Content>(std::move(content)));
      });
    } else {
      outcome->second = fail(Reason::object_damaged, "{}", std::get<store::Failure>(result[-1]).what());
    }
  }
  // These may ask for more, which must wait for the next batch.
  for (const Wanted& one : reading_) {
    if (one.done) one.done(outcomes.at(one.message.get()));
  }
  reading_.clear();
  read_next();
}

}  // namespace psgate::broker
