#include "gateway/network/sender.hpp"

#include <boost/endian/conversion.hpp>

#include "codec/convert_message.hpp"
#include "codec/properties.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/extension.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/network/undeliverable.hpp"

namespace psgate::gateway::network {
namespace {

namespace flags = wire::segment_flags;
using Type = wire::SegmentType;
using wire::StatusCode;

// The time and a number, as in MQ. The time tells a new store's batches from those of one that had the same name.
Luwid next_luwid(broker::Broker& broker) {
  const auto seconds = broker.scheduler().now().time_since_epoch() / std::chrono::seconds(1);
  Luwid luwid{};
  boost::endian::store_big_u32(luwid.data(), static_cast<std::uint32_t>(seconds));
  boost::endian::store_big_u32(luwid.data() + 4, static_cast<std::uint32_t>(broker.next_number()));
  return luwid;
}

Status convert(Rendered& message, codec::Coding target) {
  const codec::Spliced& plain = message.message;
  const codec::Bytes joined = plain.headers.empty() ? codec::Bytes() : plain.joined();
  codec::Converted converted = codec::convert_message({plain.label, joined.empty() ? plain.body : joined}, target);
  if (converted.warning) {
    return fail(converted.warning->reason, "CONVERT(YES) cannot convert it to CCSID {}: {}", target.ccsid,
                converted.warning->detail);
  }
  message.replace(std::move(converted.label), std::move(converted.data));
  return {};
}

// With any of these, the other end has backed the batch out. Were that wrong, nothing would be lost.
bool refuses_batch(StatusCode code) {
  return code == StatusCode::sequence_error || code == StatusCode::cannot_store || code == StatusCode::no_such_queue;
}

}  // namespace

Sender::Sender(Mca& mca, OutboundBatch& batch)
    : mca_(mca),
      broker_(mca.channels().broker()),
      channel_(mca.definition()),
      terms_(mca.terms()),
      records_(broker_.checkpoints(), channel_),
      batch_(batch),
      heartbeat_timer_(broker_.scheduler()),
      disconnect_timer_(broker_.scheduler()) {}

void Sender::start() {
  const Status ready = open_queue().and_then([this] { return batch_.is_in_doubt() ? resync() : Status(); });
  if (!ready) return mca_.end(ready, wire::Verdict{StatusCode::channel_unavailable});
  if (!batch_.is_in_doubt()) after_resync();
}

Status Sender::open_queue() {
  PSGATE_TRY(const broker::QueueView queue, mca_.channels().transmission_queue_of(channel_));
  const auto choose = [this]() -> Result<broker::Consumer::Choice> {
    PSGATE_CHECK(
        broker_.authorities().check_queue(mca_.principal(), consumer_->queue().definition(), broker::rights::get));
    if (!consumer_->queue().definition().get_inhibited) return broker::Consumer::Choice{consumer_->entries().first()};
    return fail(Reason::get_inhibited, "queue {} has GET(DISABLED)", channel_.transmission_queue);
  };
  const auto on_failure = [this](const Error& cause) {
    if (batch_.size() > 0) return close_batch();
    mca_.end(tl::make_unexpected(cause), wire::Verdict{StatusCode::channel_unavailable});
  };
  consumer_.emplace(broker_, queue,
                    broker::Consumer::Owner{.choose = choose,
                                            .on_batch = [this](broker::Consumer::Batch found) { on_messages(found); },
                                            .on_failure = on_failure});
  return consumer_->open_exclusively();
}

Status Sender::resync() {
  const SyncRecord record = records_.with();
  luwid_ = record.doubt.luwid;
  sequence_ = record.doubt.sequence;
  if (record.q_mgr != terms_.q_mgr) {
    return fail(Reason::channel_indoubt,
                "batch {} is in doubt with {}, but this is {}; reach the first, or see RESOLVE CHANNEL",
                text_of(luwid_), record.q_mgr, terms_.q_mgr);
  }
  if (!terms_.is_psgate) {
    return fail(
        Reason::channel_indoubt,
        "batch {0} is in doubt, and psgate cannot ask {1} about it. There, run DISPLAY CHSTATUS({2}) SAVED ALL. If "
        "its CURLUWID is this batch's, run RESOLVE CHANNEL({2}) ACTION(COMMIT) here, and otherwise ACTION(BACKOUT)",
        text_of(luwid_), terms_.q_mgr, channel_.name);
  }
  // It would say that it lacks the batch, which may have arrived all the same.
  const bool is_renamed = record.own_name != broker_.catalog().queue_manager().name;
  if (is_renamed || record.q_mgr_id != terms_.q_mgr_id) {
    return fail(Reason::channel_indoubt, "batch {} is in doubt, and {} since it was sent; see RESOLVE CHANNEL",
                text_of(luwid_),
                is_renamed ? "this queue manager has been renamed" : terms_.q_mgr + " has been replaced");
  }
  mca_.await_answer();
  mca_.send(Type::resync, flags::whole | flags::confirm_request, mca_.written(wire::Numbering{.sequence = sequence_}),
            luwid_);
  return {};
}

void Sender::after_resync() {
  SyncRecord record = records_.with();
  if (record.q_mgr != terms_.q_mgr) record = {channel_.name, terms_.q_mgr};
  record.address = mca_.address();
  record.own_name = broker_.catalog().queue_manager().name;
  record.q_mgr_id = terms_.q_mgr_id;
  records_.save(record);
  sequence_ = record.sequence;
  reset_to_ = std::min(records_.orders().reset_to, channel_.sequence_wrap);
  if (reset_to_ == 0) return rest();
  step_ = Step::resetting;
  mca_.await_answer();
  mca_.send(Type::reset, flags::whole | flags::confirm_request, mca_.written(wire::Numbering{.sequence = reset_to_}));
}

// Between batches.
void Sender::rest() {
  step_ = Step::filling;
  bytes_ = 0;
  heartbeat_timer_.cancel();
  if (terms_.heartbeat_seconds > 0)
    heartbeat_timer_.start(std::chrono::seconds(terms_.heartbeat_seconds), [this] { beat(); });
  if (channel_.idle_seconds > 0) {
    disconnect_timer_.start(std::chrono::seconds(channel_.idle_seconds), [this] {
      if (step_ == Step::filling && batch_.size() == 0) mca_.end({}, wire::Verdict{StatusCode::disconnect_interval});
    });
  }
  fill();
}

bool Sender::is_full() const {
  const std::size_t limit = static_cast<std::size_t>(channel_.batch_limit_kb) * 1024;
  return std::cmp_greater_equal(batch_.size(), terms_.batch_size) || (limit > 0 && bytes_ >= limit);
}

void Sender::fill() {
  if (step_ != Step::filling) return;
  if (mca_.is_stopping() || is_full()) return batch_.size() > 0 ? close_batch() : mca_.end_as_asked();
  if (!mca_.channel().has_room()) {
    if (std::exchange(awaits_room_, true)) return;
    return mca_.channel().when_room(lifeline_.guard([this] { awaits_room_ = false, fill(); }));
  }
  broker::Duration wait = broker::Duration::max();
  if (batch_.size() > 0) {
    // No heartbeat is sent meanwhile, so the other end must not be left to give up.
    broker::Duration interval(channel_.batch_interval_ms);
    if (terms_.heartbeat_seconds > 0)
      interval = std::min<broker::Duration>(interval, std::chrono::seconds(terms_.heartbeat_seconds));
    wait = interval - std::chrono::floor<broker::Duration>(broker_.scheduler().steady_now() - batch_opened_);
  }
  constexpr std::size_t most_at_once = 64;
  const std::size_t left = static_cast<std::size_t>(terms_.batch_size) - batch_.size();
  consumer_->request({.credit = {std::min(left, most_at_once), 2 * Buffers::allowance}, .wait = wait});
}

void Sender::on_messages(broker::Consumer::Batch found) {
  std::vector<broker::Position> positions(found.size());
  std::ranges::transform(found, positions.begin(), &broker::Consumer::Found::position);
  for (const broker::Position position : positions) {
    if (step_ != Step::filling || is_full()) break;
    const auto next = consumer_->queue().entries_as_they_stand().at(position);
    if (!next) continue;
    Result<Outgoing> message = unwrap(*next.entry);
    const bool converts = message && channel_.converts && message->rendered.message.size() > 0 &&
                          !codec::needs_no_conversion(message->rendered.md.next, terms_.coding);
    converts ? convert_and_send(position, std::move(*message)) : send(position, std::move(message));
  }
  fill();
}

Result<Sender::Outgoing> Sender::unwrap(const broker::Entry& entry) const {
  const codec::Md outer = descriptor_of(entry, broker_.scheduler().now());
  if (outer.next.format != codec::Xqh::format) return fail(Reason::xqh_error, "it has no MQXQH");
  const codec::ByteView data = entry.content().data;
  PSGATE_TRY(codec::Link link, codec::read_header(data, 0, outer.next));
  auto& header = std::get<codec::Xqh>(link.header);
  const codec::Payload inner{link.next, data.substr(link.end)};
  const bool strips = channel_.property_control == broker::PropertyControl::none;
  Outgoing message{{std::move(header.remote_q_name), std::move(header.remote_q_mgr_name)},
                   {std::move(header.md), strips ? codec::without_properties(inner) : codec::Spliced::of(inner),
                    entry.message->content()}};
  message.rendered.md.next = message.rendered.message.label;
  message.rendered.md.expiry = outer.expiry;
  return message;
}

void Sender::convert_and_send(broker::Position position, Outgoing message) {
  constexpr std::size_t longest_converted_in_place = std::size_t{128} << 10;
  const auto converted = std::make_shared<Result<Outgoing>>(std::move(message));
  const auto work = [converted, target = terms_.coding] {
    if (Status done = convert((*converted)->rendered, target); !done) *converted = failure_of(done);
  };
  if ((*converted)->rendered.message.size() <= longest_converted_in_place) {
    work();
    return send(position, std::move(*converted));
  }
  step_ = Step::converting;
  mca_.channels().offload(work, lifeline_.guard([this, position, converted] {
    if (step_ != Step::converting) return;
    step_ = Step::filling;
    // Meanwhile it may have expired, or left memory.
    const auto still = consumer_->entries().at(position);
    if (still && (*converted || still.entry->message->in_memory())) send(position, std::move(*converted));
    fill();
  }));
}

Result<Cutter> Sender::cutter_for(const Outgoing& message, std::int32_t sequence) const {
  const codec::Spliced& data = message.rendered.message;
  const std::size_t size = wire::xqh_size + data.size(),
                    segment_size = static_cast<std::size_t>(terms_.transmission_size);
  if (std::cmp_greater(size, terms_.max_message_length)) {
    return fail(Reason::msg_too_big_for_channel,
                "it has {} bytes with its MQXQH, and the two ends have agreed on MAXMSGL({})", size,
                terms_.max_message_length);
  }
  if (!terms_.splits && size > Cutter::room_in(segment_size)) {
    return fail(Reason::msg_too_big_for_channel,
                "it does not fit one segment, and the other end takes no split messages");
  }
  codec::Writer writer(mca_.coding(), codec::Writer::Overflow::cut);
  writer.structure(
      codec::Xqh{.remote_q_name = message.to.queue, .remote_q_mgr_name = message.to.q_mgr, .md = message.rendered.md});
  writer.append(data.headers);
  PSGATE_TRY(codec::Bytes head, writer.finish());
  return Cutter({.type = Type::message, .coding = mca_.coding(), .luwid = luwid_}, sequence, segment_size,
                std::move(head), data.body, message.rendered.body_owner);
}

void Sender::send(broker::Position position, Result<Outgoing> message) {
  if (batch_.size() == 0) {
    luwid_ = next_luwid(broker_);
    batch_opened_ = broker_.scheduler().steady_now();
  }
  const std::int32_t sequence = sequence_after(sequence_, channel_.sequence_wrap);
  Result<Cutter> pieces = message.and_then([&](const Outgoing& sound) { return cutter_for(sound, sequence); });
  if (!pieces) return reject(position, pieces.error());
  mca_.note_queue_time(broker_.scheduler().now() -
                       consumer_->queue().entries_as_they_stand().at(position).entry->arrived);
  batch_.take(*consumer_, position);
  sequence_ = sequence;
  bytes_ += pieces->size();
  mca_.send(std::move(*pieces));
}

// In a unit of work of its own. The dead letter is the message as it was put, without its MQXQH.
void Sender::reject(broker::Position position, const Error& cause) {
  const Status disposed =
      consumer_->consume(position, [&](broker::Transaction& transaction, const broker::Entry& entry) {
        broker::Entry bare = entry;
        broker::Address to{channel_.transmission_queue};
        if (auto message = unwrap(entry)) {
          codec::Md& md = message->rendered.md;
          const codec::Bytes joined = message->rendered.message.joined();
          codec::ByteView data = joined;
          std::ignore = absorb_extension(md, data);
          if (entry.envelope.persistent()) md.persistence = 1;
          bare = batch_.session().entry_of(
              draft_of(md, codec::Bytes(data), entry.content().provenance, broker_.scheduler().now()));
          to = message->to;
        }
        return dispose_of(transaction, channel_, bare, to, cause, mca_.channels().log()).map([](Fate) {});
      });
  if (disposed) return;
  // Those before it go first, and then it is met again.
  batch_.size() > 0 ? close_batch() : mca_.end(disposed, wire::Verdict{StatusCode::cannot_store});
}

void Sender::close_batch() {
  consumer_->cancel();
  step_ = Step::probing;
  const broker::Duration longest_silence(channel_.batch_heartbeat_ms);
  if (longest_silence > broker::Duration(0) && mca_.silence() > longest_silence) beat();
  // The answer to a heartbeat might be a STATUS, which must never be taken for a commit.
  if (!awaits_beat_) return ask_for_commit();
  heartbeat_timer_.start(mca_.channels().timeout(), [this] {
    mca_.cut_off(
        fail(Reason::connection_closed, "a heartbeat got no answer within --peer-timeout, so the batch is backed out"));
  });
}

void Sender::ask_for_commit() {
  step_ = Step::storing;
  heartbeat_timer_.cancel();
  batch_.put_in_doubt(luwid_, sequence_);
  broker_.when_stored(lifeline_.guard([this] {
    if (step_ != Step::storing) return;
    step_ = Step::confirming;
    commit_asked_ = broker_.scheduler().steady_now();
    mca_.await_answer();
    mca_.send(Type::status, flags::confirm_request, {}, luwid_);
  }));
}

void Sender::beat() {
  if (step_ != Step::probing) {
    heartbeat_timer_.start(std::chrono::seconds(terms_.heartbeat_seconds), [this] { beat(); });
    if (batch_.size() > 0) return;
  }
  if (std::exchange(awaits_beat_, true)) return;
  mca_.await_answer();
  mca_.send(Type::heartbeat, flags::whole | flags::confirm_request);
}

void Sender::on_beat(const wire::Segment& segment) {
  awaits_beat_ = false;
  if (has_flag(segment, flags::request_close)) return leave_as_the_other_end_asks();
  if (step_ == Step::probing) return ask_for_commit();
  mca_.note_success();
}

Status Sender::on_segment(const wire::Segment& segment) {
  if (segment.header.type == Type::status) return on_status(segment);
  if (segment.header.type != Type::heartbeat) return misplaced(segment);
  if (has_flag(segment, flags::confirm_request)) {
    mca_.send(Type::heartbeat, flags::whole);
  } else if (awaits_beat_) {
    on_beat(segment);
  }
  return {};
}

Status Sender::on_status(const wire::Segment& segment) {
  PSGATE_TRY(const wire::Verdict verdict, verdict_in(segment));
  const bool is_plain = !has_flag(segment, flags::error | flags::close_channel) && verdict.code == StatusCode::none;
  if (is_plain && has_flag(segment, flags::confirm_request)) return misplaced(segment);
  const bool is_of_batch = segment.header.luwid == luwid_;
  if (step_ == Step::resyncing && is_of_batch && (is_plain || verdict.code == StatusCode::batch_failed)) {
    log::info("channel {}: batch {} was in doubt, and {} {}", channel_.name, text_of(luwid_), terms_.q_mgr,
              is_plain ? "has it" : "lacks it, so it is sent again");
    is_plain ? batch_.commit() : batch_.back_out();
    after_resync();
  } else if (!is_plain) {
    if (step_ == Step::confirming && refuses_batch(verdict.code)) batch_.back_out();
    mca_.end(tl::make_unexpected(complaint_of(verdict, channel_.name)));
  } else if (awaits_beat_) {
    on_beat(segment);
  } else if (step_ == Step::confirming && (is_of_batch || !terms_.is_psgate)) {
    on_committed(segment);
  } else if (step_ == Step::resetting) {
    SyncRecord record = records_.with();
    sequence_ = record.sequence = reset_to_ - 1;
    records_.save(record);
    records_.set_reset(0);
    log::info("channel {}: the next sequence number is {} at both ends", channel_.name, reset_to_);
    rest();
  } else {
    return misplaced(segment);
  }
  return {};
}

void Sender::on_committed(const wire::Segment& segment) {
  const std::int64_t took = (broker_.scheduler().steady_now() - commit_asked_) / std::chrono::microseconds(1);
  mca_.count({.messages = static_cast<std::int64_t>(batch_.size()),
              .bytes = static_cast<std::int64_t>(bytes_),
              .full_batches = is_full() ? 1 : 0,
              .short_batches = is_full() ? 0 : 1,
              .least_net_time = took,
              .greatest_net_time = took,
              .net_time = took});
  batch_.commit();
  has_flag(segment, flags::request_close) ? leave_as_the_other_end_asks() : rest();
}

void Sender::leave_as_the_other_end_asks() {
  const wire::Verdict stopped{StatusCode::stopped_by_user};
  mca_.end(tl::make_unexpected(complaint_of(stopped, channel_.name)), stopped);
}

void Sender::quiesce() { fill(); }

void Sender::stop() {
  // Until the other end has been asked, it cannot have committed.
  if (const Step was = std::exchange(step_, Step::over); was != Step::resyncing && was != Step::confirming)
    batch_.back_out();
  heartbeat_timer_.cancel();
  disconnect_timer_.cancel();
  consumer_.reset();
}

bool Sender::awaits_peer() const {
  return awaits_beat_ || step_ == Step::resyncing || step_ == Step::resetting || step_ == Step::confirming;
}

Progress Sender::progress() const {
  const auto substate = [this] {
    if (step_ == Step::resyncing || step_ == Step::resetting) return Substate::resyncing;
    if (awaits_beat_) return Substate::heartbeating;
    if (step_ == Step::storing || step_ == Step::confirming) return Substate::end_of_batch;
    return awaits_room_ ? Substate::sending : Substate::getting;
  };
  return {substate(), batch_.size(), luwid_, sequence_};
}

}  // namespace psgate::gateway::network
