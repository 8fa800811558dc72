#include "broker/transaction.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/pubsub/streams.hpp"
#include "broker/queues/delays.hpp"
#include "broker/session.hpp"

namespace psgate::broker {

Transaction::Transaction(Broker& broker)
    : broker_(broker), core_(broker.core()), unit_(std::make_unique<UnitOfWork>(core_)) {}

Transaction::~Transaction() = default;

Result<std::size_t> Transaction::accept(Submission submission) { return broker::accept(*unit_, std::move(submission)); }

Status Transaction::dead_letter(const Entry& entry, const Address& destination, const Error& cause) {
  return broker::dead_letter(*unit_, entry, destination, cause);
}

Status Transaction::dead_letter(Draft draft, const Address& destination, const Error& cause) {
  return dead_letter(entry_of(core_, std::move(draft)), destination, cause);
}

void Transaction::report(const Entry& about, Report kind) { send_report(*unit_, about, kind); }

void Transaction::report(const Entry& about, AddressedDraft report) {
  send_or_dead_letter(*unit_, std::move(report), about.content().provenance.principal);
}

void Transaction::postpone(Entry entry, WallTime due) { hold_again(*unit_, std::move(entry), due); }

Result<const Subscription*> Transaction::subscribe(CatchUp& catch_up, SubscriptionDefinition definition,
                                                   SessionId session) {
  return catch_up.subscribe(*unit_, std::move(definition), session);
}

Result<std::size_t> Transaction::send_retained(CatchUp& catch_up, const CatchUp::Request& request) {
  return catch_up.send(*unit_, request);
}

Result<const Subscription*> Transaction::alter_subscription(SubscriptionDefinition definition) {
  return core_.subscriptions.alter(*unit_, std::move(definition));
}

void Transaction::unsubscribe(std::uint64_t number) { core_.subscriptions.remove(*unit_, number); }

Status Transaction::change_publishers(PublisherChanges changes) {
  return core_.publishers.change(*unit_, std::move(changes));
}

Status Transaction::open_stream(const std::string& name, const Principal& who, Rights needed) {
  return broker::open_stream(*unit_, name, who, needed);
}

Result<std::size_t> Transaction::delete_retained(const Retained::Deletion& deletion) {
  return core_.retained.remove(*unit_, deletion);
}

void Transaction::forget_retained(std::string topic) { unit_->add(steps::ForgetRetained{std::move(topic)}); }

Transaction::Mark Transaction::mark() const { return unit_->mark(); }

void Transaction::roll_back_to(Mark mark) { unit_->roll_back_to(mark); }

void Transaction::commit() { unit_->commit(); }

void Transaction::continue_in(Session& session) {
  const auto take_over = [this](UnitOfWork& unit) { return unit.absorb(*unit_), Status(); };
  if (!session.perform(true, take_over, 0)) throw std::logic_error("a transaction was continued in an XA session");
}

}  // namespace psgate::broker
