#include "broker/queues/consumer.hpp"

#include "broker/core.hpp"
#include "broker/group/claims.hpp"
#include "broker/queues/search.hpp"
#include "broker/transaction.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

Consumer::Consumer(Broker& broker, QueueView queue, Owner owner)
    : broker_(broker), queue_(editable(std::move(queue))), owner_(std::move(owner)), timer_(broker.scheduler()) {}

Consumer::~Consumer() {
  if (!is_open_) return;
  queue_->close_input();
  queue_->count_handle(-1);
  if (queue_->retired && queue_->open_handles() == 0) broker_.core().catalog.destroy(queue_);
}

Status Consumer::open(InputMode mode) {
  if (queue_->is_shared() && mode == InputMode::exclusive) {
    return fail(Reason::q_type_error, "{} is a shared queue, which the gateway cannot keep to itself", queue_->name());
  }
  return is_open_ ? Status() : queue_->open_input(mode).map([this] {
    is_open_ = true;
    queue_->count_handle(+1);
  });
}

Consumer::Choice Consumer::first_of(Search& search) {
  const Choice choice = search.first(broker_.core(), *queue_, {}, nullptr, std::nullopt);
  if (choice.is_final) search.stop();
  return choice;
}

void Consumer::set_locked(Position position, bool locked) {
  queue_->set_locked(position, locked);
  if (!queue_->is_shared()) return;
  Claims& claims = broker_.group()->claims();
  const Found found = queue_->entries_as_they_stand().at(position);
  if (locked && found && claims.is_held(*found.entry)) locked_claims_[position] = claims.keep(*found.entry);
  if (!locked) locked_claims_.erase(position);
}

void Consumer::request(const Request& request) {
  start(request, State::active);
  proceed();
}

void Consumer::request_later(const Request& request, Duration delay) {
  start(request, State::paused);
  delay > Duration(0) ? timer_.start(delay, resumption()) : yield();
}

void Consumer::start(const Request& request, State state) {
  cancel();
  request_ = request;
  state_ = state;
}

void Consumer::cancel() {
  ++requests_;
  state_ = State::idle;
  chosen_from_.reset();
  claims_.clear();
  has_caught_up_ = false;
  watch_.reset();
  timer_.cancel();
}

Task Consumer::resumption() {
  return lifeline_.guard([this, request = requests_] {
    if (request != requests_ || state_ != State::paused) return;
    state_ = State::active;
    proceed();
  });
}

// An owner that asks again as it is answered is served by this loop, and so neither deepens the stack nor keeps the
// thread.
void Consumer::proceed() {
  constexpr int batches_per_turn = 256;
  if (std::exchange(is_serving_, true)) return;
  const auto self = lifeline_.watch();
  for (std::optional<Turn> turn; state_ == State::active;) {
    const std::uint64_t served = requests_;
    attempt();
    if (self.expired()) return;
    if (requests_ == served || state_ != State::active) break;
    if (!turn) turn.emplace(broker_.scheduler(), batches_per_turn);
    if (turn->is_over()) yield();
  }
  is_serving_ = false;
}

void Consumer::attempt() {
  if (request_.intent == Intent::look && !catch_up_with_group()) return;
  const Result<Choice> choice = owner_.choose ? owner_.choose() : Choice{entries().first(request_.match)};
  if (!choice) return end(choice.error());
  const auto [found, is_final] = *choice;
  if (!is_final) {
    if (!chosen_from_) chosen_from_ = queue_->changes();
    return found ? load(found, {.correl_id = request_.match.correl_id}, Queue::furthest_ahead) : yield();
  }
  if (!found) return await_entries();
  state_ = State::paused;
  if (queue_->is_shared() && request_.intent != Intent::look && !claim_from(found)) return;
  if (owner_.is_ready_for && !owner_.is_ready_for(found)) return;
  if (!request_.with_bodies || found.entry->message->in_memory()) return show(found);
  load(found, request_.match, std::min(request_.credit.messages - 1, Queue::furthest_ahead));
}

// Another member may have acknowledged a put or a get of which this one has yet to hear.
bool Consumer::catch_up_with_group() {
  if (!queue_->is_shared() || std::exchange(has_caught_up_, true)) return true;
  state_ = State::paused;
  broker_.group()->synchronize(resumption());
  return false;
}

bool Consumer::claim_from(Found first) {
  Claims& claims = broker_.group()->claims();
  const Match& match = request_.match;
  const bool is_anything = !match.msg_id && !match.correl_id && !match.group_id && !match.group_sequence &&
                           !match.group_offset && !match.position;
  if (claims.is_held(*first.entry)) {
    auto kept = claims.keep(*first.entry);
    if (claims_.empty() || claims_.front() != kept) claims_ = {std::move(kept)};
    return true;
  }
  claims_.clear();
  has_caught_up_ = true;
  if (is_anything && (request_.intent == Intent::take_first || !owner_.choose)) {
    claims.ask_for_first(queue_, request_.credit.messages, resumption());
  } else {
    claims.ask_for({&first, 1}, resumption());
  }
  return false;
}

bool Consumer::claim(Batch entries) {
  if (!queue_->is_shared()) return true;
  Claims& claims = broker_.group()->claims();
  std::vector<std::shared_ptr<void>> held;
  for (const Found& found : entries) {
    if (claims.is_held(*found.entry)) held.push_back(claims.keep(*found.entry));
  }
  claims_ = std::move(held);
  if (claims_.size() == entries.size()) return true;
  claims.ask_for(entries, resumption());
  return false;
}

void Consumer::await_entries() {
  claims_.clear();
  if (request_.wait <= Duration(0)) {
    if (catch_up_with_group()) end({Reason::no_msg_available, "no message matches"});
    return;
  }
  if (Status may_wait = owner_.on_wait ? owner_.on_wait() : Status(); !may_wait)
    return end(std::move(may_wait).error());
  if (std::exchange(chosen_from_, {}).value_or(queue_->changes()) != queue_->changes()) yield();
  if (watch_) return;
  watch_.emplace(queue_, request_.match.correl_id.value_or(CorrelId()), [this] { proceed(); });
  if (request_.wait == Duration::max()) return;
  timer_.start(request_.wait, [this] {
    request_.wait = {};
    has_caught_up_ = false;
    proceed();
  });
}

void Consumer::show(Found first) {
  std::vector<Found> several;
  if (request_.credit.messages > 1) extend(several = {first}, request_);
  // What lies ahead on a shared queue may well go to another member.
  const bool has_claims = !claims_.empty();
  if (has_claims && !several.empty()) {
    const auto is_held = [&](Found found) { return broker_.group()->claims().is_held(*found.entry); };
    several.erase(std::ranges::find_if_not(several, is_held), several.end());
    std::ignore = claim(several);
  }
  const Batch batch = several.empty() ? Batch(&first, 1) : Batch(several);
  if (request_.with_bodies && !has_claims) read_ahead(batch.back().position, batch.size());
  auto claimed = std::exchange(claims_, {});
  cancel();
  claims_ = std::move(claimed);
  owner_.on_batch(batch);
}

std::vector<Consumer::Found> Consumer::peek(const Request& request) const {
  const Found first = entries().first(request.match);
  if (!first || (request.with_bodies && !first.entry->message->in_memory())) return {};
  std::vector<Found> batch{first};
  extend(batch, request);
  return batch;
}

// Not through entries(), which might discard one that is in the batch.
void Consumer::extend(std::vector<Found>& batch, const Request& request) const {
  const EntryList& all = queue_->entries_as_they_stand();
  for (std::size_t bytes = batch.back().entry->message->size();
       batch.size() < request.credit.messages && bytes < request.credit.bytes;) {
    const Found next = all.first(request.match, batch.back().position);
    if (!next || (request.with_bodies && !next.entry->message->in_memory())) return;
    bytes += batch.emplace_back(next).entry->message->size();
  }
}

// The longer it has been asking for the same, the further: a single lookup reads nothing but its own message.
void Consumer::read_ahead(Position after, std::size_t shown) {
  const CorrelId asked = request_.match.correl_id.value_or(CorrelId());
  if (request_.match.msg_id || std::exchange(streak_for_, asked) != asked) streak_ = 0;
  queue_->read_ahead(request_.match, after, streak_);
  streak_ = std::min(streak_ + 4 * shown, Queue::furthest_ahead);
}

void Consumer::load(Found found, const Match& next, std::size_t ahead) {
  state_ = State::paused;
  queue_->load(found, resumption());
  queue_->read_ahead(next, found.position, ahead);
}

void Consumer::yield() {
  state_ = State::paused;
  broker_.scheduler().soon(resumption());
}

void Consumer::end(Error cause) {
  cancel();
  owner_.on_failure(std::move(cause));
}

Status Consumer::consume(std::span<const Position> positions, const Work& work) {
  Transaction transaction(broker_);
  for (const Position position : positions) {
    const Found found = queue_->entries_as_they_stand().at(position);
    if (!found) continue;
    if (queue_->is_shared() && !broker_.group()->claims().is_held(*found.entry)) {
      transaction.roll_back_to(0);
      return fail(Reason::q_type_error, "{} is a shared queue, and the message has not been claimed", queue_->name());
    }
    const Entry entry = take(transaction, position);
    if (work) PSGATE_CHECK(work(transaction, entry));
  }
  transaction.commit();
  return {};
}

void Consumer::discard(std::span<const Position> positions) { std::ignore = consume(positions, nullptr); }

Entry Consumer::take(Transaction& transaction, Position position) { return take(*transaction.unit_, position); }

Entry Consumer::take(UnitOfWork& unit, Position position) {
  Entry entry = unit.take(queue_, position);
  locked_claims_.erase(position);
  return entry;
}

}  // namespace psgate::broker
