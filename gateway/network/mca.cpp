#include "gateway/network/mca.hpp"

#include "broker/objects/attributes.hpp"
#include "codec/reader.hpp"
#include "gateway/channel/negotiation.hpp"
#include "gateway/network/message_channels.hpp"
#include "gateway/network/receiver.hpp"
#include "gateway/network/sender.hpp"

namespace psgate::gateway::network {
namespace {

namespace flags = wire::segment_flags;
using Type = wire::SegmentType;
using wire::StatusCode;

constexpr int most_offers = 8;

// As in MQ.
broker::Duration longest_silence(std::int32_t heartbeat_seconds) {
  constexpr std::int32_t minute = 60;
  return std::chrono::seconds(heartbeat_seconds + std::min(heartbeat_seconds, minute));
}

}  // namespace

Result<wire::Verdict> verdict_in(const wire::Segment& status) {
  codec::Reader reader(status.body, status.header.coding);
  return status.body.empty() ? wire::Verdict() : codec::read<wire::Verdict>(reader);
}

tl::unexpected<Error> misplaced(const wire::Segment& segment) {
  constexpr Type of_security_exit{0x06};
  if (segment.header.type == of_security_exit) {
    return fail(Reason::configuration_error, "the other end has a security exit, and psgate runs no exits");
  }
  return fail(Reason::received_data_error, "{}; see RECORD(YES)", out_of_place(segment.header.type));
}

Mca::Mca(MessageChannels& channels, Channel& channel, broker::ChannelDefinition definition, Purpose purpose,
         Probe probe)
    : channels_(channels),
      channel_(channel),
      scheduler_(channels.broker().scheduler()),
      definition_(std::move(definition)),
      purpose_(purpose),
      probe_(std::move(probe)),
      coding_(coding_of(channels.broker().catalog().queue_manager())),
      own_(offer_of(definition_, channels.broker().catalog().queue_manager())),
      last_heard_(scheduler_.steady_now()),
      awaited_since_(last_heard_),
      silence_timer_(scheduler_) {}

Mca::~Mca() { stop(); }

void Mca::start() {
  if (purpose_ == Purpose::answer) return;
  channel_.peer().channel = definition_.name;
  if (const Status secure = check_tls(definition_, peer()); !secure) return end(secure);
  send_offer();
}

void Mca::stop() {
  const std::string& cause = channel_.cause();
  finish(fail(Reason::connection_closed, "{}", cause.empty() ? "the connection broke" : cause));
}

std::string Mca::address() const {
  const Endpoint& there = peer().address;
  return purpose_ == Purpose::answer ? there.host : fmt::format("{}({})", there.host, there.port);
}

State Mca::state() const {
  if (!role_) return purpose_ == Purpose::call && !definition_.sends() ? State::requesting : State::binding;
  return is_stopping() ? State::stopping : role_->is_paused() ? State::paused : State::running;
}

void Mca::describe(ChannelStatus& status) const {
  status.state = state();
  status.record.q_mgr = terms_.q_mgr;
  status.record.address = address();
  if (!role_) return;
  const Progress progress = role_->progress();
  if (progress.messages > 0) status.progress = progress;
  status.progress.substate = progress.substate;
}

Status Mca::on_segment(const wire::Segment& segment) {
  last_heard_ = scheduler_.steady_now();
  if (Recording* recording = channels_.recording_of(definition_.name)) recording->add(segment, false, scheduler_.now());
  const codec::Coding coding = segment.header.coding;
  Status done;
  if (segment.header.to.kind != wire::Addressee::Kind::only_conversation) {
    done = misplaced(segment);
  } else if (!ccsid::is_supported(coding.ccsid) || ccsid::is_wide(coding.ccsid)) {
    done = fail(Reason::received_data_error, "a segment is in CCSID {}, which cannot be used for one", coding.ccsid);
  } else {
    done = role_ ? role_->on_segment(segment) : negotiate(segment);
  }
  if (!done) end(done, wire::Verdict{StatusCode::protocol_error});
  return {};
}

Status Mca::negotiate(const wire::Segment& segment) {
  const Type type = segment.header.type;
  if (type == Type::status && has_flag(segment, flags::error | flags::close_channel)) {
    PSGATE_TRY(const wire::Verdict verdict, verdict_in(segment));
    return end(tl::make_unexpected(complaint_of(verdict, definition_.name))), Status();
  }
  if (!echo_.empty()) return on_echo(segment);
  if (type != Type::initial_data) {
    // A caller may take the objections as they are, with no further offer.
    if (purpose_ != Purpose::answer || offers_ == 0) return misplaced(segment);
    begin();
    return has_ended_ ? Status() : role_->on_segment(segment);
  }
  codec::Reader reader(segment.body, segment.header.coding);
  PSGATE_TRY(const InitialData theirs, codec::read<InitialData>(reader));
  if (!broker::is_valid_name(theirs.q_mgr) || theirs.channel != definition_.name ||
      (offers_ > 0 && purpose_ == Purpose::answer && theirs.q_mgr != terms_.q_mgr)) {
    return fail(Reason::received_data_error, "the other end calls itself {}, and the channel {}",
                codec::quoted(theirs.q_mgr), codec::quoted(theirs.channel));
  }
  if (++offers_ > most_offers) return fail(Reason::configuration_error, "the negotiation does not end");
  terms_ = terms_of(own_, theirs, segment.header.coding);
  if (theirs.sequence_wrap != own_.sequence_wrap) {
    end(fail(Reason::configuration_error, "this end has SEQWRAP({}) and the other SEQWRAP({}), but they must be equal",
             own_.sequence_wrap, theirs.sequence_wrap),
        wire::Verdict{StatusCode::wrap_differs});
    return {};
  }
  return purpose_ == Purpose::answer ? on_offer(segment, theirs) : on_answer(segment, theirs);
}

Status Mca::on_offer(const wire::Segment& segment, const InitialData& offer) {
  if (offers_ == 1) {
    auto who = channels_.admit(*this);
    if (!who) return end(failure_of(who), wire::Verdict{StatusCode::channel_unavailable}), Status();
    principal_ = std::move(*who);
  }
  const InitialData answer = answer_to(offer, own_, terms_, offers_ == 1);
  codec::Bytes body = written(answer);
  body.resize(std::min<std::size_t>(segment.body.size(), least_transmission_size / 2));  // As for a client.
  send(Type::initial_data, has_objections(answer) ? flags::error : flags::none, body);
  if (!has_objections(answer)) begin();
  return {};
}

Status Mca::on_answer(const wire::Segment& segment, const InitialData& answer) {
  if (has_flag(segment, flags::error)) {
    own_ = revised(own_, terms_);
    if ((answer.objections & wire::objections::encoding) != 0) coding_.encoding = segment.header.coding.encoding;
    if ((answer.objections & wire::objections::ccsid) != 0) {
      const bool is_usable = ccsid::is_supported(answer.ccsid) && !ccsid::is_wide(answer.ccsid);
      coding_.ccsid = is_usable ? answer.ccsid : segment.header.coding.ccsid;
      own_.ccsid = static_cast<std::uint16_t>(coding_.ccsid);
    }
    return send_offer(), Status();
  }
  if (purpose_ == Purpose::ping) {
    wire::Ping ping;
    ping.data.resize(std::min(codec::padded_to_word(probe_.length),
                              Cutter::room_in(static_cast<std::size_t>(terms_.transmission_size)) / 4 * 4));
    std::ranges::generate(ping.data, [next = 0]() mutable { return static_cast<char>(next++); });
    echo_ = ping.data;
    return send(Type::ping, flags::whole | flags::confirm_request, written(ping)), Status();
  }
  auto who = channels_.accept_answer(*this);
  if (!who) return end(failure_of(who), wire::Verdict{StatusCode::channel_unavailable}), Status();
  principal_ = std::move(*who);
  begin();
  return {};
}

Status Mca::on_echo(const wire::Segment& segment) {
  if (segment.header.type != Type::ping) return misplaced(segment);
  const bool is_echo = segment.body.substr(std::min(wire::Ping::fixed_size, segment.body.size())) == echo_;
  end(is_echo ? Status() : fail(Reason::ping_data_compare_error, "the other end sent back other data"));
  return {};
}

void Mca::send_offer() { send(Type::initial_data, flags::whole | flags::confirm_request, written(own_)); }

void Mca::begin() {
  // A sender sends only to its own CONNAME, whoever asks.
  if (purpose_ == Purpose::answer && definition_.type == broker::ChannelType::sender) {
    channels_.call_back(definition_.name);
    return end({}, wire::Verdict());
  }
  if (definition_.sends()) {
    role_ = std::make_unique<Sender>(*this, channels_.batch_of(definition_));
  } else {
    role_ = std::make_unique<Receiver>(*this);
  }
  ++channel_.peer().calls;  // It is no longer a silent socket, which could be closed to make room.
  if (terms_.heartbeat_seconds > 0) watch_silence(longest_silence(terms_.heartbeat_seconds));
  channels_.on_begin(*this);
  channel_.flush();
  role_->start();
}

void Mca::watch_silence(broker::Duration delay) {
  silence_timer_.start(delay, [this] {
    if (!role_->awaits_peer() || channel_.is_behind()) await_answer();
    const broker::Duration longest = longest_silence(terms_.heartbeat_seconds);
    const auto left = std::max(last_heard_, awaited_since_) + longest - scheduler_.steady_now();
    if (left > broker::Duration(0)) return watch_silence(std::chrono::ceil<broker::Duration>(left));
    cut_off(fail(Reason::connection_closed, "the other end was silent for {} s, despite HBINT({})",
                 longest / std::chrono::seconds(1), terms_.heartbeat_seconds));
  });
}

void Mca::await_answer() { awaited_since_ = scheduler_.steady_now(); }

broker::Duration Mca::silence() const {
  return std::chrono::floor<broker::Duration>(scheduler_.steady_now() - last_heard_);
}

void Mca::send(Type type, std::uint8_t with_flags, codec::ByteView body, const Luwid& luwid) {
  codec::Bytes& stream = channel_.output().tail();
  const std::size_t before = stream.size();
  wire::write_segments(stream, {.type = type, .flags = with_flags, .coding = coding_, .luwid = luwid}, {body},
                       max_transmission_size);
  record_sent(codec::ByteView(stream).substr(before));
  channel_.flush();
}

void Mca::send(Cutter message) {
  const std::size_t size = message.size();
  auto source = [this, message = std::move(message)](codec::Bytes& stream) mutable {
    const std::size_t before = stream.size();
    const bool has_more = message(stream);
    record_sent(codec::ByteView(stream).substr(before));
    return has_more;
  };
  if (source(channel_.output().tail())) channel_.output().add(std::move(source), size);
  channel_.flush();
}

void Mca::record_sent(codec::ByteView segments) {
  Recording* recording = channels_.recording_of(definition_.name);
  while (recording != nullptr && !segments.empty()) {
    const wire::Segment segment = wire::read_segment(segments, SIZE_MAX).value().value();
    recording->add(segment, true, scheduler_.now());
    segments.remove_prefix(segment.size());
  }
}

void Mca::note_success() { channels_.on_success(*this); }

void Mca::count(const Traffic& batch) {
  figures_.traffic.add(batch);
  figures_.last_message = scheduler_.now();
  figures_.batch_size.add(batch.messages);
  if (definition_.sends()) figures_.net_time.add(batch.net_time);
  channels_.count(*this, batch);
  note_success();
}

void Mca::note_queue_time(broker::Duration waited) {
  figures_.queue_time.add(std::chrono::microseconds(std::max(waited, broker::Duration(0))).count());
}

void Mca::quiesce(StatusCode farewell) {
  farewell_ = farewell;
  role_ ? role_->quiesce() : end_as_asked();
}

void Mca::force_stop() {
  farewell_ = StatusCode::stopped_by_user;
  cut_off({});
}

void Mca::end_as_asked() { end({}, wire::Verdict{farewell_.value_or(StatusCode::stopped_by_user)}); }

void Mca::end(const Status& outcome, std::optional<wire::Verdict> verdict) {
  if (has_ended_) return;
  if (verdict) {
    const bool is_error = !outcome && verdict->code != StatusCode::stopped_by_user;
    send(Type::status, is_error ? flags::close_channel | flags::error : flags::close_channel,
         verdict->code == StatusCode::none ? codec::Bytes() : written(*verdict));
  }
  finish(outcome);
  channel_.close();
  channel_.flush();
}

void Mca::cut_off(const Status& outcome) {
  finish(outcome);
  channel_.abandon({});
}

void Mca::finish(const Status& outcome) {
  if (std::exchange(has_ended_, true)) return;
  silence_timer_.cancel();
  if (role_) role_->stop();
  purpose_ == Purpose::ping ? probe_.done(outcome) : channels_.on_end(*this, outcome);
}

}  // namespace psgate::gateway::network
