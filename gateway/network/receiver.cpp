#include "gateway/network/receiver.hpp"

#include "broker/queues/routing.hpp"
#include "codec/reader.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/network/undeliverable.hpp"

namespace psgate::gateway::network {
namespace {

namespace flags = wire::segment_flags;
using Type = wire::SegmentType;
using wire::StatusCode;

bool is_worth_retrying(Reason reason) {
  return reason == Reason::q_full || reason == Reason::put_inhibited || reason == Reason::q_space_not_available ||
         reason == Reason::publication_failure;
}

}  // namespace

Receiver::Receiver(Mca& mca)
    : mca_(mca),
      broker_(mca.channels().broker()),
      channel_(mca.definition()),
      terms_(mca.terms()),
      records_(broker_.checkpoints(), channel_),
      session_(broker_, mca.principal()),
      joiner_(static_cast<std::size_t>(terms_.max_message_length)),
      retry_timer_(broker_.scheduler()) {}

// Read afresh each time, since RESET CHANNEL may have changed it.
SyncRecord Receiver::record() const {
  SyncRecord record = records_.with(terms_.q_mgr);
  if (!records_.knows(terms_.q_mgr)) record.sequence = std::max(records_.orders().reset_to - 1, 0);
  record.address = mca_.address();
  return record;
}

bool Receiver::can_take(const wire::Segment& segment) {
  if (step_ != Step::reading) return false;
  const std::size_t length = has_flag(segment, flags::last) ? 0 : joiner_.announced_by(segment);
  if (length == 0 || mca_.channel().reserve(length, resumption())) return true;
  step_ = Step::awaiting_memory;
  return false;
}

broker::Task Receiver::resumption() {
  return lifeline_.guard([this] {
    if (step_ == Step::awaiting_memory) read_on();
  });
}

void Receiver::read_on() {
  step_ = Step::reading;
  mca_.await_answer();
  mca_.channel().read_on();
}

Status Receiver::on_segment(const wire::Segment& segment) {
  const Type type = segment.header.type;
  if (type == Type::message) return on_message(segment);
  if (type == Type::status) return on_status(segment);
  if (type == Type::heartbeat) {
    if (has_flag(segment, flags::confirm_request)) on_heartbeat();
    return {};
  }
  if (batch_.traffic.messages > 0 || joiner_.bytes_held() > 0 || failure_) return misplaced(segment);
  if (type == Type::reset) return on_reset(segment);
  if (type == Type::resync) return on_resync(segment), Status();
  if (type != Type::ping) return misplaced(segment);
  mca_.send(Type::ping, flags::whole, segment.body);
  mca_.end({});
  return {};
}

Status Receiver::on_message(const wire::Segment& segment) {
  constexpr std::int64_t greatest_batch = 9999;
  const bool was_split = joiner_.bytes_held() > 0;
  PSGATE_TRY(std::optional<Arrival> arrival, joiner_.add(segment));
  if (!arrival) return {};
  mca_.channel().note_whole_received();
  if (was_split) mca_.channel().flush();  // Its memory is free.
  const bool ends_batch = has_flag(segment, flags::confirm_request);
  if (!failure_) {
    if (batch_.traffic.messages == greatest_batch) return fail(Reason::received_data_error, "a batch does not end");
    const std::int32_t last = batch_.traffic.messages > 0 ? batch_.sequence : record().sequence;
    const std::int32_t expected = sequence_after(last, channel_.sequence_wrap);
    if (arrival->sequence != expected) {
      records_.save(record());  // For RESET CHANNEL to find.
      fail_batch(
          {Reason::msg_seq_number_error,
           fmt::format("message {0} came where {1} was expected; no message is lost or repeated if you run RESET "
                       "CHANNEL({2}) at {3}, or RESET CHANNEL({2}) SEQNUM({0}) here",
                       arrival->sequence, expected, channel_.name, terms_.q_mgr)},
          {StatusCode::sequence_error, expected});
    }
  }
  if (failure_) return ends_batch ? commit() : void(), Status();

  ++batch_.traffic.messages;
  batch_.traffic.bytes += static_cast<std::int64_t>(wire::xqh_size + arrival->data.size());
  batch_.sequence = arrival->sequence;
  batch_.luwid = segment.header.luwid;
  broker::Draft draft =
      draft_of(arrival->md, std::move(arrival->data), {session_.principal}, broker_.scheduler().now());
  if (channel_.put_authority == broker::PutAuthority::of_message &&
      session_.principal.trust != broker::Trust::unchecked) {
    const std::string& user = arrival->md.identity.user_identifier;
    // Where it may not name another, put() refuses, and any report has the channel's own authority.
    const broker::Principal named{user.empty() ? std::string(broker::entities::nobody) : user, broker::Trust::assigned};
    draft.content.provenance.principal = session_.acting_as(named).value_or(session_.principal);
  }
  deliver({session_.entry_of(std::move(draft)), std::move(arrival->to), ends_batch});
  return {};
}

// A channel keeps all of a message's context, so as in MQ it needs setall as well as put.
Status Receiver::put(broker::Transaction& transaction, const Delivery& delivery) const {
  const broker::Authorities& authorities = broker_.authorities();
  const broker::Principal who = delivery.entry.content().provenance.principal;
  if (channel_.put_authority == broker::PutAuthority::of_message) PSGATE_CHECK(session_.acting_as(who));
  PSGATE_TRY(const broker::Route route, resolve(broker_.catalog(), delivery.to));
  PSGATE_CHECK(authorities.check_queue(who, route.named->definition(), broker::rights::put | broker::rights::setall));
  broker::Submission submission{delivery.entry, delivery.to, who};
  if (route.topic) {
    PSGATE_CHECK(route.check_put_allowed());
    submission.to = broker::ToTopics{{*route.topic}};
  }
  return transaction.accept(std::move(submission)).map([](std::size_t) {});
}

void Receiver::deliver(Delivery delivery) {
  broker::Transaction transaction(broker_);
  if (const Status done = put(transaction, delivery); !done) {
    const Error& cause = done.error();
    // A batch that waited for each of its messages in turn would outlast the sender's patience, again and again.
    if (is_worth_retrying(cause.reason) && delivery.retries < channel_.put_retries &&
        !batch_.given_up.contains(delivery.to)) {
      if (delivery.retries == 0) {
        mca_.channels().log().write(log::Level::warning,
                                    fmt::format("channel {} is paused: {}", channel_.name, describe(cause)));
      }
      return pause(std::move(delivery));
    }
    if (delivery.retries > 0) batch_.given_up.insert(delivery.to);
    // When the store is full, messages are better left with their sender.
    const Result<Fate> fate =
        cause.reason == Reason::q_space_not_available
            ? Result<Fate>(failure_of(done))
            : dispose_of(transaction, channel_, delivery.entry, delivery.to, cause, mca_.channels().log());
    if (!fate) fail_batch(fate.error(), {StatusCode::cannot_store});
    batch_.has_dead_letters |= fate == Fate::dead_lettered;
  }
  if (!failure_) transaction.continue_in(session_);
  batch_.has_persistent |= delivery.entry.envelope.persistence != broker::Persistence::no;
  if (delivery.ends_batch) return commit();
  step_ = Step::awaiting_memory;
  broker_.when_memory_allows(resumption());
}

void Receiver::pause(Delivery delivery) {
  step_ = Step::paused;
  ++delivery.retries, ++batch_.traffic.put_retries;
  // The sender is waiting for an answer. Only of psgate is it known that it will not mind this one.
  if (terms_.is_psgate) mca_.send(Type::heartbeat, flags::whole);
  retry_timer_.start(broker::Duration(channel_.put_retry_ms), [this, delivery = std::move(delivery)] {
    if (delivery.entry.message->in_memory()) return deliver(delivery);
    broker_.load(delivery.entry.message, lifeline_.guard([this, delivery](const Status& loaded) {
      if (step_ != Step::paused) return;
      loaded ? deliver(delivery) : mca_.end(loaded, wire::Verdict{StatusCode::cannot_store});
    }));
  });
}

void Receiver::fail_batch(Error cause, wire::Verdict verdict) {
  session_.back_out();
  batch_ = {};
  failure_ = {std::move(cause), verdict};
}

Status Receiver::on_status(const wire::Segment& segment) {
  PSGATE_TRY(const wire::Verdict verdict, verdict_in(segment));
  if (has_flag(segment, flags::error | flags::close_channel)) {
    const bool is_orderly = !has_flag(segment, flags::error);
    if (failure_) return mca_.end(tl::make_unexpected(failure_->cause)), Status();
    if (verdict.code == StatusCode::cannot_store) {
      return mca_.end(fail(Reason::connection_closed,
                           "the other end has a message that it can neither send nor dead-letter")),
             Status();
    }
    return mca_.end(is_orderly ? Status() : tl::make_unexpected(complaint_of(verdict, channel_.name))), Status();
  }
  if (!has_flag(segment, flags::confirm_request)) return {};
  if (joiner_.bytes_held() > 0) return misplaced(segment);
  if (segment.header.luwid != Luwid()) batch_.luwid = segment.header.luwid;
  commit();
  return {};
}

void Receiver::commit() {
  if (failure_) return mca_.end(tl::make_unexpected(failure_->cause), failure_->verdict);
  if (batch_.traffic.messages > 0) {
    SyncRecord next = record();
    next.luwid = batch_.luwid, next.sequence = batch_.sequence, next.doubt = {}, next.is_questioned = false;
    records_.save(next);
    records_.set_reset(0);
    // Non-persistent messages alone would be seen at once, and after a crash they would be sent again.
    if (batch_.has_persistent) session_.commit();
  }
  when_stored([this] {
    session_.commit();
    Batch done = std::exchange(batch_, {});
    (done.traffic.messages >= terms_.batch_size ? done.traffic.full_batches : done.traffic.short_batches) = 1;
    if (done.traffic.messages > 0) mca_.count(done.traffic);
    const int answer =
        (done.has_dead_letters ? flags::dead_letter_queue_used : 0) | (mca_.is_stopping() ? flags::request_close : 0);
    mca_.send(Type::status, static_cast<std::uint8_t>(answer), {}, done.luwid);
  });
}

void Receiver::when_stored(broker::Task answer) {
  step_ = Step::storing;
  broker_.when_stored(lifeline_.guard([this, answer = std::move(answer)] {
    if (step_ != Step::storing) return;
    answer();
    read_on();
  }));
}

Status Receiver::on_reset(const wire::Segment& segment) {
  codec::Reader reader(segment.body, segment.header.coding);
  PSGATE_TRY(const wire::Numbering reset, codec::read<wire::Numbering>(reader));
  if (reset.sequence < 1 || reset.sequence > channel_.sequence_wrap) {
    return fail(Reason::received_data_error, "a reset to {} is outside SEQWRAP({})", reset.sequence,
                channel_.sequence_wrap);
  }
  SyncRecord next = record();
  next.sequence = reset.sequence - 1;
  records_.save(next);
  mca_.channels().log().write(log::Level::info, fmt::format("channel {}: {} has reset the next sequence number to {}",
                                                            channel_.name, terms_.q_mgr, reset.sequence));
  if (has_flag(segment, flags::confirm_request)) when_stored([this] { mca_.send(Type::status, flags::none); });
  return {};
}

// No earlier connection can commit any more, since this one has ended it. What it did commit may not be stored yet.
void Receiver::on_resync(const wire::Segment& segment) {
  const Luwid asked = segment.header.luwid;
  SyncRecord last = record();
  // However a sender takes this answer, it cannot delete what has not arrived.
  if (asked == last.luwid) {
    return when_stored([this, asked] { mca_.send(Type::status, flags::none, {}, asked); });
  }
  if (terms_.is_psgate) {
    return when_stored([this, asked] {
      mca_.send(Type::status, flags::error, mca_.written(wire::Verdict{StatusCode::batch_failed}), asked);
    });
  }
  // Any other might be taken to mean that the batch is here. Hanging up leaves the sender as it was.
  last.doubt = {asked, last.sequence};
  last.is_questioned = true;
  records_.save(last);
  mca_.end(
      fail(Reason::channel_indoubt,
           "{0} asks about batch {1}, but the last to arrive was {2}, and psgate does not know how to say so. If the "
           "channel is in doubt there, run RESOLVE CHANNEL({3}) there: with ACTION(COMMIT) if its CURLUWID is {2}, "
           "and otherwise with ACTION(BACKOUT). If it still asks once it shows INDOUBT(NO), run RESOLVE CHANNEL({3}) "
           "ACTION(COMMIT) here",
           terms_.q_mgr, text_of(asked), text_of(last.luwid), channel_.name));
}

void Receiver::on_heartbeat() {
  if (failure_) return commit();
  const bool leaves = mca_.is_stopping() && batch_.traffic.messages == 0;
  mca_.send(Type::heartbeat, leaves ? flags::whole | flags::request_close : flags::whole);
}

// A batch may be on its way. Only psgate settles by itself the doubt that closing would leave, so any other sender is
// told when it next asks.
void Receiver::quiesce() {
  const bool is_idle = step_ == Step::reading && batch_.traffic.messages == 0;
  if (step_ == Step::paused) return mca_.end({}, wire::Verdict{StatusCode::stopped_by_user});
  if (is_idle && (terms_.is_psgate || terms_.heartbeat_seconds == 0 || broker_.quiescing())) mca_.end_as_asked();
}

void Receiver::stop() {
  // Once its record is saved, a batch has arrived.
  std::exchange(step_, Step::over) == Step::storing ? session_.commit() : session_.back_out();
  retry_timer_.cancel();
}

Progress Receiver::progress() const {
  const Substate substate = step_ == Step::reading   ? Substate::receiving
                            : step_ == Step::storing ? Substate::end_of_batch
                                                     : Substate::putting;
  return {substate, static_cast<std::size_t>(batch_.traffic.messages), batch_.luwid, batch_.sequence};
}

}  // namespace psgate::gateway::network
