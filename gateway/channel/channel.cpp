#include "gateway/channel/channel.hpp"

#include "gateway/channel/negotiation.hpp"
#include "gateway/log.hpp"

namespace psgate::gateway {
namespace {

using Type = wire::SegmentType;
namespace flags = wire::segment_flags;

constexpr std::chrono::seconds handshake_time(30);
constexpr int max_negotiation_rounds = 8;
constexpr std::size_t room_for_structures = 4096;

}  // namespace

Channel::Channel(broker::Broker& broker, std::string peer, broker::Task on_change)
    : broker_(broker),
      on_change_(std::move(on_change)),
      peer_{.description = std::move(peer), .coding = {codec::encodings::big_endian, codec::ccsids::latin1}},
      handshake_deadline_(broker.scheduler),
      heartbeat_(broker.scheduler) {
  handshake_deadline_.start(handshake_time, [this] {
    log::warning("{}: closed: no MQCONN within {} s", peer_.description, handshake_time.count());
    end();
    on_change_();
  });
}

void Channel::receive(codec::ByteView bytes) {
  if (ended_) return;
  input_ += bytes;
  resume();
}

void Channel::resume() {
  if (std::exchange(processing_, true)) return;
  if (const Status status = process(); !status) {
    log::warning("{}: closed, and any unit of work backed out: {}", peer_.description, describe(status.error()));
    end();
  }
  processing_ = false;
  if (!output_.empty() || ended_) on_change_();
}

bool Channel::wants_input() const { return !ended_ && input_.size() <= 2 * std::size_t{max_transmission_size}; }

Status Channel::process() {
  codec::ByteView rest = input_;
  while (!ended_ && output_.empty()) {
    PSGATE_TRY(const auto segment, wire::read_segment(rest, max_transmission_size));
    if (!segment || (call_in_progress_ && wire::is_call(segment->header.type))) break;
    rest.remove_prefix(segment->size());
    PSGATE_CHECK(on_segment(*segment));
  }
  input_.erase(0, input_.size() - rest.size());
  return {};
}

Status Channel::on_segment(const wire::Segment& segment) {
  const Type type = segment.header.type;
  if (type == Type::initial_data && !conversation_) return on_initial_data(segment);
  if (type == Type::status) {
    if ((segment.header.flags & (flags::close_channel | flags::error)) != 0) end();
    return {};
  }
  if (agreed_ && wire::is_call(type)) return on_call(segment);
  if (agreed_ && (type == Type::user_id || type == Type::credentials)) return on_identity(segment);
  if (agreed_ && type == Type::heartbeat) {
    if ((segment.header.flags & flags::confirm_request) != 0) send(Type::heartbeat, flags::whole);
    return {};
  }
  return refuse(wire::StatusCode::protocol_error,
                {Reason::connection_broken, fmt::format("a segment of type {:#04x} is out of place, or not supported",
                                                        static_cast<unsigned>(type))});
}

Status Channel::on_initial_data(const wire::Segment& segment) {
  const codec::Coding coding = segment.header.coding;
  const bool readable = ccsid::is_supported(coding.ccsid) && !ccsid::is_wide(coding.ccsid);
  peer_.coding = {coding.encoding, readable ? coding.ccsid : codec::ccsids::latin1};
  codec::Reader reader(segment.body, peer_.coding);
  PSGATE_TRY(const auto offer, codec::read<wire::InitialData>(reader));

  const auto* definition = broker_.catalog.find<broker::ChannelDefinition>(offer.channel);
  if (definition == nullptr) {
    return refuse(wire::StatusCode::no_such_channel,
                  {Reason::unknown_channel_name,
                   fmt::format("there is no channel {}; define it with DEFINE CHANNEL(name) CHLTYPE(SVRCONN) in a "
                               "--mqsc file, or use {}",
                               codec::quoted(offer.channel), broker::names::default_channel)});
  }
  if ((offer.capabilities1 & wire::capabilities1::mqi_request) == 0) {
    return refuse(wire::StatusCode::wrong_channel_type,
                  {Reason::channel_config_error, "the peer is a queue manager; only client channels are supported"});
  }
  if (++negotiation_rounds_ > max_negotiation_rounds) {
    return refuse(wire::StatusCode::negotiation_failed, {Reason::channel_config_error, "the negotiation does not end"});
  }
  agreed_ = negotiate(offer, *definition, broker_.catalog.queue_manager());
  peer_.max_message_length = static_cast<std::size_t>(agreed_->max_message_size);
  PSGATE_TRY(codec::Bytes answer, codec::write(*agreed_, peer_.coding));
  // As long as the offer: IBM's client reads fields of later levels whether or not they were sent.
  answer.resize(segment.body.size());
  send(Type::initial_data, has_objections(*agreed_) ? flags::error : flags::none, {answer});
  return {};
}

Status Channel::on_identity(const wire::Segment& segment) {
  codec::Reader reader(segment.body, segment.header.coding);
  if (segment.header.type == Type::user_id) {
    PSGATE_TRY(const auto claim, codec::read<wire::UserId>(reader));
    peer_.user = claim.long_user.empty() ? claim.user : claim.long_user;
    return {};
  }
  constexpr std::size_t longest_user = 1024;
  PSGATE_TRY(const auto credentials, codec::read<wire::Credentials>(reader));
  std::string user;
  reader.text("UserId", user, std::min<std::size_t>(credentials.user_length, longest_user));
  PSGATE_CHECK(reader.status());
  if (!user.empty()) peer_.user = std::move(user);
  send(Type::status, flags::accepted);
  return {};
}

Status Channel::on_call(const wire::Segment& segment) {
  const auto allowed = static_cast<std::size_t>(broker_.catalog.queue_manager().max_message_length);
  const bool connected = conversation_ && conversation_->connected();
  const std::size_t limit = (connected ? std::min(allowed, peer_.max_message_length) : 0) + room_for_structures;
  PSGATE_TRY(const auto whole, reassembler_.add(segment, limit));
  if (!whole) return {};
  if (!connected) {  // Each MQCONN may come with another identity.
    Peer peer = peer_;
    peer.description += fmt::format(" on {}", agreed_->channel);
    conversation_.emplace(broker_, std::move(peer), [this](Type type, auto parts) { on_reply(type, parts); });
  }
  call_in_progress_ = true;
  PSGATE_CHECK(conversation_->handle(*whole));
  if (conversation_->connected()) handshake_deadline_.cancel();
  if (call_in_progress_ && (whole->header.type == Type::get || whole->header.type == Type::spi)) beat();
  return {};
}

void Channel::on_reply(Type type, std::initializer_list<codec::ByteView> parts) {
  call_in_progress_ = false;
  heartbeat_.cancel();
  send(type, flags::whole, parts);
  if (!processing_) on_change_();
}

// At this level the server shows that it is alive only while a get waits.
void Channel::beat() {
  if (agreed_->heartbeat_seconds == 0) return;
  heartbeat_.start(std::chrono::seconds(agreed_->heartbeat_seconds), [this] {
    // IBM's client takes a heartbeat that asks for no answer for the reply to its call.
    if (output_.empty()) send(Type::heartbeat, flags::whole | flags::confirm_request);
    beat();
    on_change_();
  });
}

void Channel::send(Type type, std::uint8_t segment_flags, std::initializer_list<codec::ByteView> parts) {
  const auto size = static_cast<std::size_t>(agreed_ ? agreed_->max_transmission_size : max_transmission_size);
  wire::write_segments(output_, {type, segment_flags, peer_.coding}, parts, size);
}

Status Channel::refuse(wire::StatusCode code, Error cause) {
  PSGATE_TRY(const codec::Bytes status, codec::write(wire::ChannelStatus{.code = code}, peer_.coding));
  send(Type::status, flags::error | flags::close_channel, {status});
  return tl::make_unexpected(std::move(cause));
}

void Channel::end() {
  ended_ = true;
  conversation_.reset();
  handshake_deadline_.cancel();
  heartbeat_.cancel();
}

}  // namespace psgate::gateway
