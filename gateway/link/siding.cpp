#include "gateway/link/siding.hpp"

#include <fmt/format.h>

#include <boost/uuid/name_generator_sha1.hpp>

#include "broker/queues/routing.hpp"
#include "codec/chain.hpp"
#include "gateway/log.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/validation.hpp"

namespace psgate::gateway::link {
namespace {

// Part of the store format. Both names together would not fit in a queue's.
std::string siding_name(const std::string& link, const std::string& inbound_queue) {
  const boost::uuids::uuid hash =
      boost::uuids::name_generator_sha1(boost::uuids::ns::url())(link + " " + inbound_queue);
  return fmt::format("SYSTEM.LINK.{:.19}.{:02X}", link, fmt::join(hash.begin(), hash.begin() + 6, ""));
}

Status hold(const broker::QueuePtr& queue) {
  if (queue->definition().type != broker::QueueType::local) {
    return fail(Reason::q_type_error, "{} must be a local queue", queue->name());
  }
  return lift(queue->open_input(broker::InputMode::exclusive)).map([&] { queue->count_handle(+1); });
}

Result<Parcel> unwrap(const broker::Entry& entry, broker::WallTime now) {
  const codec::Md outer = descriptor_of(entry, now);
  if (outer.next.format != codec::Xqh::format) return fail(Reason::xqh_error, "it has no MQXQH");
  PSGATE_TRY(codec::Link first, codec::read_header(entry.content().data, 0, outer.next));
  auto& header = std::get<codec::Xqh>(first.header);
  header.md.next = first.next;
  header.md.expiry = outer.expiry;
  PSGATE_CHECK(check_descriptor(header.md));
  return Parcel{entry.sequence,
                {header.remote_q_name, header.remote_q_mgr_name},
                header.md,
                entry.content().data.substr(first.end),
                entry.content().provenance};
}

}  // namespace

bool may_pass(Reason reason) {
  using enum broker::Reason;
  return is(reason, q_full) || is(reason, put_inhibited) || is(reason, q_space_not_available);
}

Siding::Siding(broker::Broker& broker, const broker::LinkDefinition& link, std::string inbound_queue,
               broker::Task on_work)
    : broker_(broker),
      link_(link),
      inbound_queue_(std::move(inbound_queue)),
      name_(siding_name(link.name, inbound_queue_)),
      on_work_(std::move(on_work)) {}

Siding::~Siding() {
  for (const broker::QueuePtr& queue : {queue_, transmission_queue_}) {
    if (!queue) continue;
    queue->close_input();
    queue->count_handle(-1);
  }
}

Status Siding::open() {
  broker::Catalog& catalog = broker_.catalog;
  if (!catalog.queue(name_)) {
    PSGATE_CHECK(lift(catalog.define(broker::QueueDefinition{
        .name = name_,
        .description = "Crossing " + (inbound_queue_.empty() ? "outwards" : "from " + inbound_queue_),
        .put_inhibited = true,
        .fifo = true,
        .npm_class = broker::NpmClass::high})));
  }
  if (!queue_) PSGATE_CHECK(hold(catalog.queue(name_)).map([&] { queue_ = catalog.queue(name_); }));
  if (!inbound_queue_.empty()) return lift(broker::resolve(broker_, {inbound_queue_})).map([](const auto&) {});
  if (transmission_queue_) return {};
  const broker::QueuePtr queue = catalog.queue(link_.transmission_queue);
  if (!queue || queue->definition().type != broker::QueueType::local || !queue->definition().transmission) {
    return fail(Reason::unknown_object_name, "{} is not a local queue with USAGE(XMITQ)", link_.transmission_queue);
  }
  PSGATE_CHECK(hold(queue));
  transmission_queue_ = queue;
  watch_.emplace(queue, broker::CorrelId(), on_work_);
  return {};
}

void Siding::prepare(const std::function<void(Status)>& ready) {
  if (const Status opened = open(); !opened) return ready(opened);
  const auto first = queue_->entries().first();
  if (!first || first.entry->message->in_memory()) return ready({});
  queue_->load(first, lifeline_.guard([this, ready] { prepare(ready); }));

  queue_->read_ahead({}, first.position);
}

std::size_t Siding::staged() const {
  const broker::QueuePtr queue = broker_.catalog.queue(name_);
  return queue ? queue->depth() : 0;
}

std::size_t Siding::backlog() const {
  const broker::QueuePtr waiting = inbound_queue_.empty() ? broker_.catalog.queue(link_.transmission_queue) : nullptr;
  return staged() + (waiting ? waiting->depth() : 0);
}

std::uint64_t Siding::last_sequence() const {
  const broker::EntryList& entries = queue_->entries();
  std::uint64_t last = 0;
  for (auto next = entries.first(); next; next = entries.first({}, next.position)) last = next.entry->sequence;
  return last;
}

void Siding::discard(std::uint64_t first, std::uint64_t last) {
  broker::Transaction transaction(broker_);
  const broker::EntryList& entries = queue_->entries();
  for (auto next = entries.first(); next; next = entries.first({}, next.position)) {
    if (next.entry->sequence >= first && next.entry->sequence <= last) transaction.take(queue_, next.position);
  }
  transaction.commit();
}

codec::Id Siding::record_id() const {
  codec::Id id{};
  std::ranges::copy(broker_.notes.get(name_).substr(0, id.size()), id.begin());
  return id;
}

void Siding::set_record_id(const codec::Id& id) { broker_.notes.set(name_, std::string(codec::view_of(id))); }

Status Siding::refill() {
  if (staged() > 0) return {};
  if (transmission_queue_->definition().get_inhibited) {
    return fail(static_cast<Reason>(broker::Reason::get_inhibited), "queue {} has GET(DISABLED)",
                link_.transmission_queue);
  }
  broker::Transaction transaction(broker_);
  for (std::int32_t count = 0; count < link_.batch_size; ++count) {
    const auto next = transmission_queue_->entries().first();
    if (!next) break;
    PSGATE_CHECK(hold_back(transaction, transaction.take(transmission_queue_, next.position)));
  }
  transaction.commit();
  return {};
}

Result<std::vector<Parcel>> Siding::parcels() {
  std::vector<Parcel> parcels;
  std::size_t bytes = 0;
  const broker::EntryList& entries = queue_->entries();
  for (auto next = entries.first(); next && next.entry->message->in_memory() && bytes < full_batch_bytes;
       next = entries.first({}, next.position)) {
    bytes += next.entry->message->size();
    auto parcel = unwrap(*next.entry, broker_.scheduler.now());
    if (parcel) {
      parcels.push_back(std::move(*parcel));
      continue;
    }
    broker::Transaction transaction(broker_);
    const broker::Entry entry = transaction.take(queue_, next.position);
    const broker::Address to{link_.transmission_queue};
    PSGATE_CHECK(
        conclude(transaction.dead_letter(entry, to, refusal_of(parcel.error()).reason), entry, to, parcel.error()));
    transaction.commit();
  }
  return parcels;
}

Status Siding::reject(const Parcel& parcel, Reason cause) {
  const broker::EntryList& entries = queue_->entries();
  auto found = entries.first();
  while (found && found.entry->sequence != parcel.sequence) found = entries.first({}, found.position);
  if (!found) return {};  // It has expired.
  broker::Transaction transaction(broker_);
  const broker::Entry entry = transaction.take(queue_, found.position);
  // With its sender's authority, which is what a report about it, or a retry, will have.
  broker::Draft bare = draft_of(parcel.md, parcel.data, parcel.provenance, broker_.scheduler.now());
  if (entry.envelope.persistent()) bare.envelope.persistence = broker::Persistence::yes;
  const auto kept = transaction.dead_letter(std::move(bare), parcel.to, static_cast<broker::Reason>(cause));
  return conclude(kept, entry, parcel.to, {cause, "the other queue manager refused it"}).map([&] {
    transaction.commit();
  });
}

Status Siding::hold_back(broker::Transaction& transaction, std::variant<broker::Draft, broker::Entry> message) {
  return lift(transaction.accept({std::move(message), broker::ToHolding{queue_}, broker::Principal::queue_manager()}))
      .map([](std::size_t) {});
}

Status Siding::stage(std::vector<client::Message> messages) {
  const std::string& user = link_.mca_user.empty() ? link_.user : link_.mca_user;
  const broker::Principal principal =
      broker_.authorities.acting_as(user.empty() ? std::string(broker::entities::nobody) : user);
  broker::Transaction transaction(broker_);
  for (client::Message& message : messages) {
    broker::Draft draft = draft_of(message.md, std::move(message.data), {principal}, broker_.scheduler.now());
    // The other queue manager has reported both.
    draft.envelope.report_arrival = draft.envelope.report_delivery = false;
    PSGATE_CHECK(hold_back(transaction, std::move(draft)));
  }
  transaction.commit();
  return {};
}

Status Siding::deliver() {
  for (auto next = queue_->entries().first(); next && next.entry->message->in_memory();
       next = queue_->entries().first()) {
    broker::Transaction transaction(broker_);
    PSGATE_CHECK(deliver(transaction, transaction.take(queue_, next.position)));
    transaction.commit();
  }
  return {};
}

// A full queue is waited for: no other queue's messages are behind these.
Status Siding::deliver(broker::Transaction& transaction, const broker::Entry& entry) {
  const broker::Address to{inbound_queue_};
  broker::Entry fresh = entry;
  fresh.backout_count = 0;
  const auto put = transaction.accept({std::move(fresh), to, entry.content().provenance.principal});
  if (put) return {};
  const Error cause = error_of(put.error());
  if (may_pass(cause.reason)) return tl::make_unexpected(cause);
  return conclude(transaction.dead_letter(entry, to, put.error().reason), entry, to, cause);
}

Status Siding::conclude(const broker::Status& dead_lettered, const broker::Entry& entry, const broker::Address& to,
                        const Error& cause) const {
  const std::string what =
      fmt::format("message {} for {}", codec::to_hex(codec::view_of(entry.envelope.msg_id.bytes)), to.queue);
  if (!dead_lettered) {
    return fail(cause.reason, "{} holds up the rest: {}; nor can it be dead-lettered: {}", what, cause.detail,
                dead_lettered.error().detail);
  }

  log::warning("link {}: {} was dead-lettered: {}", link_.name, what, describe(cause));
  return {};
}

}  // namespace psgate::gateway::link
