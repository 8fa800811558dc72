#include "gateway/link/staging.hpp"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>

#include "broker/queues/routing.hpp"
#include "codec/chain.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/validation.hpp"
#include "gateway/runtime/log.hpp"

namespace psgate::gateway::link {
namespace {

// So many publications can be searched in one turn.
constexpr std::size_t longest_searched_backlog = 1000;

// A queue manager ends the name of a dynamic queue with 16 hex digits, and never gives that name again.
bool is_generated(std::string_view queue) {
  constexpr std::size_t digits = 16;
  return queue.size() >= digits &&
         queue.find_first_not_of("0123456789ABCDEF", queue.size() - digits) == std::string_view::npos;
}

// Leaves it empty if that fails.
Status open_exclusively(std::optional<broker::Consumer>& consumer) {
  Status opened = consumer->queue().definition().type == broker::QueueType::local
                      ? consumer->open_exclusively()
                      : fail(Reason::q_type_error, "{} must be a local queue", consumer->queue().name());
  if (!opened) consumer.reset();
  return opened;
}

std::vector<broker::Position> positions_of(const std::vector<broker::Consumer::Found>& batch) {
  std::vector<broker::Position> positions(batch.size());
  std::ranges::transform(batch, positions.begin(), &broker::Consumer::Found::position);
  return positions;
}

Result<OutboundMessage> unwrap(broker::Consumer::Found found, broker::WallTime now) {
  const broker::Entry& entry = *found.entry;
  const codec::Md outer = descriptor_of(entry, now);
  if (outer.next.format != codec::Xqh::format) return fail(Reason::xqh_error, "it has no MQXQH");
  PSGATE_TRY(codec::Link first, codec::read_header(entry.content().data, 0, outer.next));
  auto& header = std::get<codec::Xqh>(first.header);
  header.md.next = first.next;
  header.md.expiry = outer.expiry;
  PSGATE_CHECK(check_descriptor(header.md));
  return OutboundMessage{found.position,
                         {header.remote_q_name, header.remote_q_mgr_name},
                         header.md,
                         entry.content().data.substr(first.end),
                         entry.content().provenance};
}

}  // namespace

// Both names together would not fit in a queue's.
std::string own_queue_name(const std::string& link, const std::string& purpose) {
  const boost::uuids::uuid hash = boost::uuids::name_generator_sha1(boost::uuids::ns::url())(link + " " + purpose);
  return fmt::format("SYSTEM.LINK.{:.19}.{:02X}", link, fmt::join(hash.begin(), hash.begin() + 6, ""));
}

bool may_pass(Reason reason) {
  return reason == Reason::q_full || reason == Reason::put_inhibited || reason == Reason::q_space_not_available ||
         reason == Reason::publication_failure;
}

Staging::Staging(broker::Broker& broker, const broker::LinkDefinition& link, std::string inbound_queue,
                 broker::Task on_work, std::shared_ptr<SharedTopics> topics)
    : broker_(broker),
      link_(link),
      topics_(std::move(topics)),
      inbound_queue_(std::move(inbound_queue)),
      source_(!inbound_queue_.empty() ? inbound_queue_
              : topics_               ? topics_->queue()
                                      : link.transmission_queue),
      name_(own_queue_name(link.name, (topics_ ? "*topics " : "") + inbound_queue_)),
      on_work_(std::move(on_work)) {
  if (topics_ && inbound_queue_.empty()) topics_->on_doubt = on_work_;
}

Status Staging::open() {
  const broker::Catalog& catalog = broker_.catalog();
  if (!catalog.queue(name_)) {
    PSGATE_CHECK(broker_.administration().define(broker::QueueDefinition{
        .name = name_,
        .description = "Crossing " + (inbound_queue_.empty() ? "outwards" : "from " + inbound_queue_),
        .put_inhibited = true,
        .fifo = true,
        .npm_class = broker::NpmClass::high}));
  }
  if (!staged_) {
    staged_.emplace(broker_, catalog.queue(name_),
                    broker::Consumer::Owner{.on_batch = [this](broker::Consumer::Batch) { ready_({}); },
                                            .on_failure = [this](const Error& /*it is empty*/) { ready_({}); }});
    PSGATE_CHECK(open_exclusively(staged_));
  }
  if (!inbound_queue_.empty()) {
    return topics_ ? Status() : broker::resolve(broker_.catalog(), {inbound_queue_}).map([](const auto&) {});
  }
  if (topics_) PSGATE_CHECK(topics_->subscribe());
  if (to_send_) return {};
  const broker::QueueView queue = catalog.queue(source_);
  if (!topics_ &&
      (!queue || queue->definition().type != broker::QueueType::local || !queue->definition().transmission)) {
    return fail(Reason::unknown_object_name, "{} is not a local queue with USAGE(XMITQ)", source_);
  }
  to_send_.emplace(broker_, queue,
                   broker::Consumer::Owner{.choose = [this] { return next_to_send(); },
                                           .on_batch = [this](broker::Consumer::Batch) { on_work_(); },
                                           .on_failure = [this](const Error&) { on_work_(); }});
  return open_exclusively(to_send_);
}

Result<broker::Consumer::Choice> Staging::next_to_send() {
  if (!to_send_->queue().definition().get_inhibited) return broker::Consumer::Choice{to_send_->entries().first()};
  return fail(Reason::get_inhibited, "queue {} has GET(DISABLED)", source_);
}

void Staging::prepare(std::function<void(Status)> ready) {
  if (const Status opened = open(); !opened) return ready(opened);
  ready_ = std::move(ready);
  staged_->request({.credit = {static_cast<std::size_t>(link_.batch_size)}, .wait = {}});
}

std::vector<broker::Consumer::Found> Staging::everything() const {
  return staged_->peek({.credit = {SIZE_MAX}, .with_bodies = false});
}

std::size_t Staging::staged() const {
  const broker::QueueView queue = broker_.catalog().queue(name_);
  return queue ? queue->depth() : 0;
}

std::size_t Staging::backlog() const {
  const broker::QueueView waiting = inbound_queue_.empty() ? broker_.catalog().queue(source_) : nullptr;
  return staged() + (waiting ? waiting->depth() : 0);
}

std::uint64_t Staging::last_sequence() const {
  const auto all = everything();
  return all.empty() ? 0 : all.back().entry->sequence;
}

void Staging::discard(std::uint64_t first, std::uint64_t last) {
  std::vector<broker::Position> positions = positions_of(everything());
  std::erase_if(positions, [&](broker::Position one) { return one.sequence < first || one.sequence > last; });
  staged_->discard(positions);
}

void Staging::discard_up_to(std::uint64_t sequence) {
  discard(0, sequence);
  if (sequence > last_dead_letter_) dead_letters_.cause.clear();
}

codec::Id Staging::record_id() const {
  codec::Id id{};
  std::ranges::copy(broker_.checkpoints().get(name_).substr(0, id.size()), id.begin());
  return id;
}

void Staging::set_record_id(const codec::Id& id) { broker_.checkpoints().set(name_, std::string(codec::view_of(id))); }

Status Staging::refill() {
  if (staged() > 0) return {};
  PSGATE_CHECK(next_to_send());
  const auto batch = to_send_->peek({.credit = {static_cast<std::size_t>(link_.batch_size)}, .with_bodies = false});
  if (batch.empty()) to_send_->request({.with_bodies = false});
  return to_send_->consume(positions_of(batch), std::bind_front(&Staging::hold_back, this));
}

Result<std::vector<OutboundMessage>> Staging::outbound() {
  std::vector<OutboundMessage> outbound;
  std::vector<std::pair<broker::Position, Error>> faulty;
  for (const auto& [entry, position] : staged_->peek({.credit = {SIZE_MAX, full_batch_bytes}})) {
    auto message = topics_ ? topics_->unwrap({entry, position}) : unwrap({entry, position}, broker_.scheduler().now());
    message ? outbound.push_back(std::move(*message)) : faulty.push_back({position, message.error()});
  }
  const broker::Address to{source_};
  for (const auto& fault : faulty) {
    PSGATE_CHECK(staged_->consume(fault.first, [&](broker::Transaction& transaction, const broker::Entry& entry) {
      return conclude(transaction.dead_letter(entry, to, fault.second), entry, to, fault.second);
    }));
  }
  return outbound;
}

Status Staging::reject(const OutboundMessage& message, Reason cause) {
  return staged_->consume(message.position, [&](broker::Transaction& transaction, const broker::Entry& entry) {
    const Error refusal{cause, "the other queue manager refused it"};
    if (topics_) return conclude(transaction.dead_letter(entry, message.to, refusal), entry, message.to, refusal);
    // As here, where the publications on a temporary queue go with it.
    if (deregister_if_gone(transaction, message, cause) && !entry.envelope.persistent()) return Status();
    // With its sender's authority, which is what a report about it, or a retry, will have.
    broker::Draft bare = draft_of(message.md, message.data, message.provenance, broker_.scheduler().now());
    if (entry.envelope.persistent()) bare.envelope.persistence = broker::Persistence::yes;
    const auto kept = transaction.dead_letter(std::move(bare), message.to, refusal);
    return conclude(kept, entry, message.to, refusal);
  });
}

bool Staging::deregister_if_gone(broker::Transaction& transaction, const OutboundMessage& message, Reason cause) const {
  if (cause != Reason::unknown_object_name || message.md.put.appl_type != codec::appl_types::broker ||
      !is_generated(message.to.queue)) {
    return false;
  }
  std::set<std::uint64_t> numbers;
  for (const broker::CorrelId& correl_id : {broker::CorrelId{message.md.correl_id}, broker::CorrelId()}) {
    for (const broker::Subscription* one : broker_.subscriptions().find_by_destination(message.to, correl_id)) {
      // What an administrator has defined is for an administrator to delete.
      if (!one->terms->queued && one->terms->type == broker::SubscriptionType::admin) return false;
      numbers.insert(one->number);
    }
  }
  for (const std::uint64_t number : numbers) transaction.unsubscribe(number);
  if (!numbers.empty()) {
    log::info("link {}: dynamic queue {} has gone from {}, so {} subscription(s) for it are removed", link_.name,
              message.to.queue, message.to.q_mgr, numbers.size());
  }
  return true;
}

std::vector<std::string> Staging::take_doubts() {
  return backlog() <= longest_searched_backlog ? topics_->take_doubts() : std::vector<std::string>();
}

void Staging::adopt_retained(const std::vector<client::Message>& publications) {
  if (backlog() > longest_searched_backlog) return topics_->doubt_all();
  std::set<std::uint64_t> yet_to_cross;
  for (const broker::Consumer* consumer : {&*staged_, &*to_send_}) {
    for (const auto& [entry, position] : consumer->peek({.credit = {SIZE_MAX}, .with_bodies = false})) {
      if (entry->delivery && !entry->delivery->retained) yet_to_cross.insert(entry->message->number());
    }
  }
  for (const client::Message& publication : publications)
    topics_->adopt_retained(publication, principal(), yet_to_cross);
}

broker::Principal Staging::principal() const {
  const std::string& user = link_.mca_user.empty() ? link_.user : link_.mca_user;
  return broker_.authorities().acting_as(user.empty() ? std::string(broker::entities::nobody) : user);
}

Status Staging::hold_back(broker::Transaction& transaction, std::variant<broker::Draft, broker::Entry> message) {
  return transaction
      .accept(
          {std::move(message), broker::ToHolding{broker_.catalog().queue(name_)}, broker::Principal::queue_manager()})
      .map([](std::size_t) {});
}

Status Staging::stage(std::vector<client::Message> messages) {
  const broker::Principal sender = principal();
  broker::Transaction transaction(broker_);
  for (client::Message& message : messages) {
    broker::Draft draft = draft_of(message.md, std::move(message.data), {sender}, broker_.scheduler().now());
    // The other queue manager has reported both.
    draft.envelope.report_arrival = draft.envelope.report_delivery = false;
    PSGATE_CHECK(hold_back(transaction, std::move(draft)));
  }
  transaction.commit();
  return {};
}

Status Staging::deliver() {
  for (const broker::Position position : positions_of(staged_->peek({.credit = {SIZE_MAX}}))) {
    PSGATE_CHECK(staged_->consume(position, [this](broker::Transaction& transaction, const broker::Entry& entry) {
      return deliver(transaction, entry);
    }));
  }
  return {};
}

// A full queue is waited for: no other queue's messages are behind these.
Status Staging::deliver(broker::Transaction& transaction, const broker::Entry& entry) {
  const broker::Address to{inbound_queue_};
  broker::Entry fresh = entry;
  fresh.backout_count = 0;
  const Status put =
      topics_
          ? topics_->publish(transaction, entry)
          : transaction.accept({std::move(fresh), to, entry.content().provenance.principal}).map([](std::size_t) {});
  if (put) return dead_letters_.cause.clear(), Status();
  const Error& cause = put.error();
  if (may_pass(cause.reason)) return tl::make_unexpected(cause);
  return conclude(transaction.dead_letter(entry, to, cause), entry, to, cause);
}

Status Staging::conclude(const Status& dead_lettered, const broker::Entry& entry, const broker::Address& to,
                         const Error& cause) {
  const std::string what =
      fmt::format("message {} for {}", codec::to_hex(codec::view_of(entry.envelope.msg_id.bytes)), to.queue);
  if (!dead_lettered) {
    return fail(cause.reason, "{} holds up the rest: {}; nor can it be dead-lettered: {}", what, cause.detail,
                dead_lettered.error().detail);
  }
  dead_letters_ = {dead_letters_.count + 1, fmt::format("{} was dead-lettered: {}", what, describe(cause))};
  last_dead_letter_ = entry.sequence;
  log::warning("link {}: {}", link_.name, dead_letters_.cause);
  return {};
}

}  // namespace psgate::gateway::link
