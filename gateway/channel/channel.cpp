#include "gateway/channel/channel.hpp"

#include "gateway/channel/lane.hpp"
#include "gateway/channel/negotiation.hpp"
#include "gateway/log.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway {
namespace {

using Type = wire::SegmentType;
using Kind = wire::Addressee::Kind;
namespace flags = wire::segment_flags;

constexpr int max_negotiation_rounds = 8;
constexpr std::size_t idle_input_capacity = 4096, most_dismissed = 64;
constexpr std::size_t replies_per_write = 8192;  // In bytes.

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

            .started = broker_.scheduler.now(),
            .cut_off = [this](std::string_view cause) { abandon(cause); }},
      buffer_(clients.buffers,
              [this] {
                abandon(fmt::format("it did not {} within --peer-timeout",
                                    sending_ ? "take its reply" : "finish its call"));
              }),
      handshake_deadline_(broker_.scheduler),
      idleness_deadline_(broker_.scheduler) {
  if (admitted_) ++clients_.connections;
  await_handshake();
}

Channel::~Channel() {
  if (admitted_) --clients_.connections;
}

void Channel::await_handshake() {
  handshake_deadline_.start(clients_.limits.timeout, [this] { abandon("no MQCONN came within --peer-timeout"); });
}

void Channel::note_activity() {
  if (longest_idleness_ != broker::Duration::zero()) last_active_ = broker_.scheduler.steady_now();
}

// As in MQ, heartbeats are no activity, and a get that waits is no idleness.
void Channel::watch_for_idleness(broker::Duration delay) {
  idleness_deadline_.start(delay, [this] {
    const auto waits = [](const auto& lane) {
      return lane.second->has_call_in_progress() || lane.second->conversation.awaits_message();
    };
    if (stalled_ || being_sent_ > 0 || std::ranges::any_of(lanes_, waits)) note_activity();
    const auto left = last_active_ + longest_idleness_ - broker_.scheduler.steady_now();
    if (left > broker::Duration::zero()) return watch_for_idleness(std::chrono::ceil<broker::Duration>(left));
    abandon(fmt::format("it made no call for the channel's DISCINT({})", longest_idleness_ / std::chrono::seconds(1)));
  });
}

void Channel::receive(codec::ByteView bytes) {
  if (ended_) return;
  input_ += bytes;
  buffer_.note_progress(bytes.size());
  peer_.bytes_received += std::ssize(bytes);
  advance();
}

codec::Bytes Channel::take_output() {
  codec::Bytes taken = output_.take();
  sending_ = true;
  being_sent_ += taken.size();
  peer_.bytes_sent += std::ssize(taken);
  if (!taken.empty()) buffer_.await_peer(true);
  return taken;
}

void Channel::resume() {
  being_sent_ = 0;
  if (output_.has_slices_to_come()) return on_change_();
  sending_ = false;
  if (unfinished_calls_ == 0) buffer_.await_peer(false);
  buffer_.hold(bytes_held());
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
  const bool owes_rest = (unfinished_calls_ > 0 || !input_.empty()) && !stalled_;
  if (!sending_) buffer_.await_peer(owes_rest);
  if (!output_.empty() || ended_) on_change_();
}

bool Channel::wants_input() const { return !ended_ && input_.size() < std::size_t{max_transmission_size}; }

bool Channel::has_been_busy() {
  const auto is_busy = [](const auto& lane) {
    return lane.second->has_call_in_progress() || lane.second->conversation.has_open_unit();
  };
  return std::exchange(called_, false) || sending_ || unfinished_calls_ > 0 || std::ranges::any_of(lanes_, is_busy);
}

Status Channel::process() {
  codec::ByteView rest = input_;
  stalled_ = false;
  while (!ended_ && output_.size() < replies_per_write && !sending_) {
    PSGATE_TRY(const auto segment, wire::read_segment(rest, max_transmission_size));
    stalled_ = segment && !can_take(*segment);
    if (!segment || stalled_) break;
    rest.remove_prefix(segment->size());
    PSGATE_CHECK(on_segment(*segment));
  }
  input_.erase(0, input_.size() - rest.size());
  if (input_.empty() && input_.capacity() > idle_input_capacity && unfinished_calls_ == 0) input_.shrink_to_fit();
  return {};
}

// A client sends a conversation's next call early only after a put that gets no reply, so no wait here is long.
bool Channel::can_take(const wire::Segment& segment) {
  Lane* lane = wire::is_call(segment.header.type) ? lane_of(segment.header.to) : nullptr;
  if (lane == nullptr) return true;
  if (lane->has_call_in_progress() || awaits_memory_) return false;
  awaits_memory_ = !lane->reserve_for(segment, [this] {
    awaits_memory_ = false;
    advance();
    on_change_();
  });
  return !awaits_memory_;
}

Channel::Lane* Channel::lane_of(const wire::Addressee& addressee) {
  if (!agreed_ || addressee.kind == Kind::socket) return nullptr;
  if (std::exchange(negotiating_, false)) {
    const wire::Addressee first{peer_.max_conversations > 0 ? Kind::conversation : Kind::only_conversation};
    lanes_.emplace(first.conversation, std::make_unique<Lane>(*this, first));
  }
  const auto lane = lanes_.find(addressee.conversation);
  return lane != lanes_.end() ? lane->second.get() : nullptr;
}

Status Channel::on_segment(const wire::Segment& segment) {
  const Type type = segment.header.type;
  const bool is_shared = peer_.max_conversations > 0;
  if (type == Type::initial_data && negotiating_) return on_initial_data(segment);
  if (type == Type::status) {
    if ((segment.header.flags & (flags::close_channel | flags::error)) != 0) end();
    return {};
  }
  if (agreed_ && type == Type::heartbeat) {
    if ((segment.header.flags & flags::confirm_request) != 0) send(segment.header.to, type, flags::whole);
    return {};
  }
  if (is_shared && type == Type::socket_action) return on_socket_action(segment);
  if (segment.header.to.kind == Kind::conversation && dismissed_.contains(segment.header.to.conversation)) return {};
  Lane* lane = lane_of(segment.header.to);
  if (lane != nullptr) {
    called_ = true;
    note_activity();
    if (wire::is_call(type)) return lane->on_call(segment);
    if (type == Type::user_id || type == Type::credentials) return on_identity(segment, *lane);
    if (is_shared && (type == Type::request_messages || type == Type::notification)) {
      return lane->conversation.handle_signal(segment);
    }
  }
  std::string cause =
      fmt::format("a segment of type {:#04x} is out of place, or not supported", static_cast<unsigned>(type));
  if (lane != nullptr && lanes_.size() > 1) return dismiss(segment.header.to.conversation, cause);
  return refuse(wire::StatusCode::protocol_error, {Reason::connection_broken, std::move(cause)});
}

// What is not a call has no reply by which to fail, so its conversation ends. The others on the socket go on.
Status Channel::dismiss(std::uint32_t conversation, std::string_view cause) {
  using Action = wire::SocketAction;
  clients_.log.write(log::Level::warning, fmt::format("{}: conversation {} ended, and any unit of work backed out: {}",
                                                      peer_.description(), conversation, cause));
  lanes_.erase(conversation);
  dismissed_.insert(conversation);
  if (dismissed_.size() > most_dismissed) dismissed_.erase(dismissed_.begin());
  PSGATE_TRY(const codec::Bytes action, codec::write(Action{conversation, Action::Kind::end}, peer_.coding));
  send({Kind::socket}, Type::socket_action, flags::whole, {action});
  on_output();
  return {};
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
  peer_.product = offer.product;
  if (Status secure = check_tls(*definition, peer_); !secure) {
    const wire::StatusCode code = status_for_tls(secure.error().reason);
    return refuse(code, std::move(secure.error()));
  }
  if ((offer.capabilities1 & wire::capabilities1::mqi_request) == 0) {
    return refuse(wire::StatusCode::wrong_channel_type,
                  {Reason::channel_config_error, "the peer is a queue manager; only client channels are supported"});
  }
  if (Status room = check_instances(clients_, *definition, peer_); !room) {
    return refuse(wire::StatusCode::channel_unavailable, std::move(room.error()));
  }
  if (++negotiation_rounds_ > max_negotiation_rounds) {
    return refuse(wire::StatusCode::negotiation_failed, {Reason::channel_config_error, "the negotiation does not end"});
  }
  agreed_ = negotiate(offer, *definition, broker_.catalog.queue_manager());
  peer_.max_message_length = static_cast<std::size_t>(agreed_->max_message_size);
  peer_.heartbeat_seconds = agreed_->heartbeat_seconds;
  peer_.is_v7 = wire::is_v7(agreed_->fap_level);
  peer_.max_conversations = static_cast<std::size_t>(agreed_->conversations);
  longest_idleness_ = std::chrono::seconds(definition->idle_seconds);
  note_activity();
  definition->idle_seconds > 0 ? watch_for_idleness(longest_idleness_) : idleness_deadline_.cancel();
  PSGATE_TRY(codec::Bytes answer, codec::write(*agreed_, peer_.coding));
  // As long as the offer: IBM's client reads fields of later levels whether or not they were sent.
  answer.resize(segment.body.size());
  send(segment.header.to, Type::initial_data, has_objections(*agreed_) ? flags::error : flags::none, {answer});
  return {};
}

Status Channel::on_socket_action(const wire::Segment& segment) {
  using Action = wire::SocketAction;
  codec::Reader reader(segment.body, segment.header.coding);
  PSGATE_TRY(const Action action, codec::read<Action>(reader));
  dismissed_.erase(action.conversation);
  if (action.kind == Action::Kind::end) {
    lanes_.erase(action.conversation);
    (segment.header.flags & flags::close_channel) != 0 ? end() : on_output();
    return {};
  }
  if (action.kind != Action::Kind::start || negotiating_ || lanes_.contains(action.conversation) ||
      lanes_.size() >= std::min(peer_.max_conversations, clients_.limits.connections)) {
    return refuse(wire::StatusCode::protocol_error,
                  {Reason::connection_broken,
                   fmt::format("action {} on conversation {} is out of place, or exceeds SHARECNV({})",
                               static_cast<int>(action.kind), action.conversation, peer_.max_conversations)});
  }
  const wire::Addressee started{Kind::conversation, action.conversation};
  lanes_.emplace(action.conversation, std::make_unique<Lane>(*this, started));
  PSGATE_TRY(const codec::Bytes answer, codec::write(Action{action.conversation, Action::Kind::started}, peer_.coding));
  send(started, Type::socket_action, flags::none, {answer});
  return {};
}

Status Channel::on_identity(const wire::Segment& segment, Lane& lane) {
  codec::Reader reader(segment.body, segment.header.coding);
  Claim& claim = lane.conversation.claim;
  if (segment.header.type == Type::user_id) {
    PSGATE_TRY(const auto id, codec::read<wire::UserId>(reader));
    claim = claim_ = {id.long_user.empty() ? id.user : id.long_user, id.password};
    return {};
  }
  PSGATE_TRY(const auto credentials, codec::read<wire::Credentials>(reader));
  const codec::ByteView user = reader.take("UserId", credentials.user_length);
  const codec::ByteView password = reader.take("Password", credentials.password_length);
  PSGATE_CHECK(reader.status());
  if (!user.empty()) {
    constexpr std::size_t longest = 1024;
    PSGATE_TRY(const std::string name, codec::decode_text(user.substr(0, longest), segment.header.coding));
    claim.user = codec::trim_padding(name);
    PSGATE_TRY(claim.password, codec::decode_text(password.substr(0, longest), segment.header.coding));
  }
  send(segment.header.to, Type::status, flags::accepted);
  return {};
}

void Channel::on_output() {
  note_activity();
  buffer_.hold(bytes_held());
  if (std::ranges::any_of(lanes_, [](const auto& lane) { return lane.second->conversation.connected(); })) {
    handshake_deadline_.cancel();
  } else if (!handshake_deadline_.running()) {
    await_handshake();
  }
  if (!processing_) on_change_();
}

std::size_t Channel::segment_size() const {
  return static_cast<std::size_t>(agreed_ ? agreed_->max_transmission_size : max_transmission_size);
}

void Channel::send(wire::Addressee to, Type type, std::uint8_t segment_flags,
                   std::initializer_list<codec::ByteView> parts) {
  wire::write_segments(output_.tail(), {type, segment_flags, peer_.coding, to}, parts, segment_size());
}

Status Channel::refuse(wire::StatusCode code, Error cause) {
  PSGATE_TRY(const codec::Bytes status, codec::write(wire::ChannelStatus{.code = code}, peer_.coding));
  send({peer_.max_conversations > 0 ? Kind::socket : Kind::only_conversation}, Type::status,
       flags::error | flags::close_channel, {status});
  return tl::make_unexpected(std::move(cause));
}

void Channel::end() {
  ended_ = true;
  lanes_.clear();
  handshake_deadline_.cancel();
  idleness_deadline_.cancel();
  buffer_.release();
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
