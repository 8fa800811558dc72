#include "gateway/channel/channel.hpp"

#include "gateway/channel/negotiation.hpp"
#include "gateway/log.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway {
namespace {

using Type = wire::SegmentType;
namespace flags = wire::segment_flags;

constexpr int max_negotiation_rounds = 8;
constexpr std::size_t room_for_structures = 4096;

wire::StatusCode status_for_tls(Reason reason) {
  if (reason == Reason::ssl_peer_name_mismatch) return wire::StatusCode::peer_name;
  return reason == Reason::jsse_error ? wire::StatusCode::client_certificate : wire::StatusCode::cipher_spec;
}

}  // namespace

Channel::Channel(Clients& clients, Endpoint address, broker::Task on_change)
    : clients_(clients),
      broker_(clients.broker),
      admitted_(clients.connections < clients.limits.connections),
      on_change_(std::move(on_change)),
      peer_{.address = std::move(address),
            .coding = {codec::encodings::big_endian, codec::ccsids::latin1},
            .buffer = &buffer_,
            .started = broker_.scheduler.now(),
            .cut_off = [this](std::string_view cause) { abandon(cause); }},
      buffer_(clients.buffers,
              [this] {
                abandon(fmt::format("it did not {} within --peer-timeout",
                                    sending_ ? "take its reply" : "finish its call"));
              }),
      handshake_deadline_(broker_.scheduler),
      heartbeat_(broker_.scheduler) {
  if (admitted_) ++clients_.connections;
  await_handshake();
}

Channel::~Channel() {
  if (admitted_) --clients_.connections;
}

void Channel::await_handshake() {
  handshake_deadline_.start(clients_.limits.timeout, [this] { abandon("no MQCONN came within --peer-timeout"); });
}

void Channel::receive(codec::ByteView bytes) {
  if (ended_) return;
  input_ += bytes;
  peer_.bytes_received += std::ssize(bytes);
  advance();
}

codec::Bytes Channel::take_output() {
  sending_ = true;
  peer_.bytes_sent += std::ssize(output_);
  if (!output_.empty()) buffer_.await_peer(true);
  return std::exchange(output_, {});
}

void Channel::resume() {
  sending_ = false;
  if (call_size_ == 0) buffer_.await_peer(false);
  if (call_size_ == 0 && !call_in_progress_ && !buffer_.is_waiting()) buffer_.hold(output_.size());
  advance();
}

void Channel::advance() {
  if (std::exchange(processing_, true)) return;
  if (const Status status = process(); !status) {
    clients_.log.write(log::Level::warning, fmt::format("{}: closed, and any unit of work backed out: {}",
                                                        peer_.description(), describe(status.error())));
    end();
  }
  processing_ = false;
  const bool owes_rest = (call_size_ > 0 || !input_.empty()) && !call_in_progress_ && !buffer_.is_waiting();
  if (!sending_) buffer_.await_peer(owes_rest);
  if (!output_.empty() || ended_) on_change_();
}

bool Channel::wants_input() const { return !ended_ && input_.size() < std::size_t{max_transmission_size}; }

bool Channel::has_been_busy() {
  return std::exchange(called_, false) || call_in_progress_ || sending_ || call_size_ > 0 ||
         (conversation_ && conversation_->has_open_unit());
}

Status Channel::process() {
  codec::ByteView rest = input_;
  while (!ended_ && output_.empty() && !sending_) {
    PSGATE_TRY(const auto segment, wire::read_segment(rest, max_transmission_size));
    if (!segment) break;
    if (wire::is_call(segment->header.type) && (call_in_progress_ || !has_memory_for(*segment))) break;
    rest.remove_prefix(segment->size());
    PSGATE_CHECK(on_segment(*segment));
  }
  input_.erase(0, input_.size() - rest.size());
  if (input_.empty() && input_.capacity() > room_for_structures && call_size_ == 0) input_.shrink_to_fit();
  return {};
}

bool Channel::has_memory_for(const wire::Segment& segment) {
  return buffer_.reserve(std::min(call_size_ + segment.body.size(), longest_call()), [this] {
    advance();
    on_change_();
  });
}

std::size_t Channel::longest_call() const {
  const auto allowed = static_cast<std::size_t>(broker_.catalog.queue_manager().max_message_length);
  const bool connected = conversation_ && conversation_->connected();
  return (connected ? std::min(allowed, peer_.max_message_length) : 0) + room_for_structures;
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

  if (!admitted_) {
    return refuse(wire::StatusCode::channel_unavailable,
                  {Reason::channel_not_available, fmt::format("there are already {} connections; see --max-connections",
                                                              clients_.limits.connections)});
  }
  const auto* definition = broker_.catalog.find<broker::ChannelDefinition>(offer.channel);
  if (definition == nullptr) {
    return refuse(wire::StatusCode::no_such_channel,
                  {Reason::unknown_channel_name,
                   fmt::format("there is no channel {}; DEFINE CHANNEL(name) CHLTYPE(SVRCONN), or use {}",
                               codec::quoted(offer.channel), broker::names::default_channel)});
  }
  peer_.channel = offer.channel;
  if (Status secure = check_tls(*definition, peer_); !secure) {
    const wire::StatusCode code = status_for_tls(secure.error().reason);
    return refuse(code, std::move(secure.error()));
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
  peer_.heartbeat_seconds = agreed_->heartbeat_seconds;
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
    peer_.claimed_user = claim.long_user.empty() ? claim.user : claim.long_user;
    peer_.password = claim.password;
    return {};
  }
  PSGATE_TRY(const auto credentials, codec::read<wire::Credentials>(reader));
  const codec::ByteView user = reader.take("UserId", credentials.user_length);
  const codec::ByteView password = reader.take("Password", credentials.password_length);
  PSGATE_CHECK(reader.status());
  if (!user.empty()) {
    constexpr std::size_t longest = 1024;
    PSGATE_TRY(const std::string name, codec::decode_text(user.substr(0, longest), segment.header.coding));
    peer_.claimed_user = codec::trim_padding(name);
    PSGATE_TRY(peer_.password, codec::decode_text(password.substr(0, longest), segment.header.coding));
  }
  send(Type::status, flags::accepted);
  return {};
}

Status Channel::on_call(const wire::Segment& segment) {
  PSGATE_TRY(const auto whole, reassembler_.add(segment, longest_call()));
  call_size_ = whole ? 0 : call_size_ + std::max<std::size_t>(segment.body.size(), 1);
  if (!whole) return {};
  buffer_.await_peer(false);
  if (!conversation_) conversation_.emplace(clients_, peer_, [this](Type type, auto parts) { on_reply(type, parts); });
  call_in_progress_ = called_ = true;
  ++peer_.calls;
  peer_.last_call = broker_.scheduler.now();
  PSGATE_CHECK(conversation_->handle(*whole));
  if (call_in_progress_ && (whole->header.type == Type::get || whole->header.type == Type::spi)) beat();
  return {};
}

void Channel::on_reply(Type type, std::initializer_list<codec::ByteView> parts) {
  call_in_progress_ = false;
  heartbeat_.cancel();
  send(type, flags::whole, parts);
  buffer_.hold(output_.size());
  if (conversation_->connected()) {
    handshake_deadline_.cancel();
  } else if (!handshake_deadline_.running()) {
    await_handshake();
  }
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
  call_in_progress_ = false;
  call_size_ = 0;
  reassembler_ = {};
  buffer_.hold(0);
}

void Channel::abandon(std::string_view cause) {
  clients_.log.write(log::Level::warning,
                     fmt::format("{}: closed, and any unit of work backed out: {}", peer_.description(), cause));
  end();
  buffer_.await_peer(false);
  abandoned_ = true;
  on_change_();
}

}  // namespace psgate::gateway
