#include "gateway/mqi/server_connection.hpp"

#include "gateway/mqi/conversation_slot.hpp"

namespace psgate::gateway {
namespace {

using Type = wire::SegmentType;
using Kind = wire::Addressee::Kind;
namespace flags = wire::segment_flags;

constexpr std::size_t most_dismissed = 64;

}  // namespace

bool ServerConnectionType::serves(const wire::InitialData& offer, const broker::ChannelDefinition& definition) const {
  return !definition.is_message_channel() && (offer.capabilities1 & wire::capabilities1::mqi_request) != 0;
}

Status ServerConnectionType::check_room(const broker::ChannelDefinition& definition, const Peer& peer) const {
  return applications_.check_instances(definition, peer);
}

std::unique_ptr<Agent> ServerConnectionType::make_agent(Channel& channel, const broker::ChannelDefinition& definition) {
  return std::make_unique<ServerConnection>(applications_, channel, definition);
}

ServerConnection::ServerConnection(Applications& applications, Channel& channel,
                                   const broker::ChannelDefinition& definition)
    : applications_(applications),
      channel_(channel),
      peer_(channel.peer()),
      longest_idleness_(std::chrono::seconds(definition.idle_seconds)),
      idleness_deadline_(applications.broker.scheduler()) {
  note_activity();
  if (definition.idle_seconds > 0) watch_for_idleness(longest_idleness_);
}

ServerConnection::~ServerConnection() = default;

void ServerConnection::start() {
  const wire::Addressee first{peer_.max_conversations > 0 ? Kind::conversation : Kind::only_conversation};
  slots_.emplace(first.conversation, std::make_unique<Slot>(*this, first));
}

void ServerConnection::stop() {
  slots_.clear();
  idleness_deadline_.cancel();
}

bool ServerConnection::has_admitted_peer() const {
  return std::ranges::any_of(slots_, [](const auto& slot) { return slot.second->conversation.connected(); });
}

bool ServerConnection::has_been_busy() {
  const auto is_busy = [](const auto& slot) {
    return slot.second->has_call_in_progress() || slot.second->conversation.has_open_unit();
  };
  return std::exchange(was_called_, false) || awaits_rest() || std::ranges::any_of(slots_, is_busy);
}

// A client sends a conversation's next call early only after a put that gets no reply, so no wait here is long.
bool ServerConnection::can_take(const wire::Segment& segment) {
  Slot* slot = wire::is_call(segment.header.type) ? slot_of(segment.header.to) : nullptr;
  if (slot == nullptr) return true;
  if (slot->has_call_in_progress() || awaits_memory_) return false;
  awaits_memory_ = !slot->reserve_for(segment, [this] {
    awaits_memory_ = false;
    channel_.read_on();
  });
  return !awaits_memory_;
}

ServerConnection::Slot* ServerConnection::slot_of(const wire::Addressee& addressee) {
  const auto slot = addressee.kind != Kind::socket ? slots_.find(addressee.conversation) : slots_.end();
  return slot != slots_.end() ? slot->second.get() : nullptr;
}

Status ServerConnection::on_segment(const wire::Segment& segment) {
  const Type type = segment.header.type;
  const bool is_shared = peer_.max_conversations > 0;
  if (is_shared && type == Type::socket_action) return on_socket_action(segment);
  if (segment.header.to.kind == Kind::conversation && dismissed_.contains(segment.header.to.conversation)) return {};
  Slot* slot = slot_of(segment.header.to);
  if (slot == nullptr) return channel_.refuse_out_of_place(type);
  was_called_ = true;
  note_activity();
  if (wire::is_call(type)) return slot->on_call(segment);
  if (type == Type::user_id || type == Type::credentials) return on_identity(segment, *slot);
  if (is_shared && (type == Type::request_messages || type == Type::notification)) {
    return slot->conversation.handle_signal(segment);
  }
  return slots_.size() > 1 ? dismiss(segment.header.to.conversation, out_of_place(type))
                           : channel_.refuse_out_of_place(type);
}

void ServerConnection::drop(std::uint32_t conversation, std::string_view cause) {
  applications_.log.write(log::Level::warning,
                          fmt::format("{}: conversation {} ended, and any unit of work backed out: {}",
                                      peer_.description(), conversation, cause));
  slots_.erase(conversation);
  dismissed_.insert(conversation);
  if (dismissed_.size() > most_dismissed) dismissed_.erase(dismissed_.begin());
}

// What is not a call has no reply by which to fail, so its conversation ends. The others on the socket go on.
Status ServerConnection::dismiss(std::uint32_t conversation, std::string_view cause) {
  using Action = wire::SocketAction;
  drop(conversation, cause);
  PSGATE_TRY(const codec::Bytes action, codec::write(Action{conversation, Action::Kind::end}, peer_.coding));
  channel_.send({Kind::socket}, Type::socket_action, flags::whole, {action});
  flush();
  return {};
}

Status ServerConnection::on_socket_action(const wire::Segment& segment) {
  using Action = wire::SocketAction;
  codec::Reader reader(segment.body, segment.header.coding);
  PSGATE_TRY(const Action action, codec::read<Action>(reader));
  dismissed_.erase(action.conversation);
  if (action.kind == Action::Kind::end) {
    slots_.erase(action.conversation);
    (segment.header.flags & flags::close_channel) != 0 ? channel_.close() : flush();
    return {};
  }
  if (action.kind != Action::Kind::start || channel_.phase() != Channel::Phase::running ||
      slots_.contains(action.conversation) ||
      slots_.size() >= std::min(peer_.max_conversations, applications_.limits.conversations)) {
    return channel_.refuse(wire::StatusCode::protocol_error,
                           {Reason::connection_broken,
                            fmt::format("action {} on conversation {} is out of place, or exceeds SHARECNV({})",
                                        static_cast<int>(action.kind), action.conversation, peer_.max_conversations)});
  }
  const wire::Addressee started{Kind::conversation, action.conversation};
  slots_.emplace(action.conversation, std::make_unique<Slot>(*this, started));
  PSGATE_TRY(const codec::Bytes answer, codec::write(Action{action.conversation, Action::Kind::started}, peer_.coding));
  channel_.send(started, Type::socket_action, flags::none, {answer});
  return {};
}

Status ServerConnection::on_identity(const wire::Segment& segment, Slot& slot) {
  codec::Reader reader(segment.body, segment.header.coding);
  Claim& claim = slot.conversation.claim;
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
  channel_.send(segment.header.to, Type::status, flags::accepted);
  return {};
}

void ServerConnection::note_activity() {
  if (longest_idleness_ != broker::Duration::zero()) last_active_ = applications_.broker.scheduler().steady_now();
}

// As in MQ, heartbeats are no activity, and a get that waits is no idleness.
void ServerConnection::watch_for_idleness(broker::Duration delay) {
  idleness_deadline_.start(delay, [this] {
    const auto waits = [](const auto& slot) {
      return slot.second->has_call_in_progress() || slot.second->conversation.awaits_message();
    };
    if (channel_.is_behind() || std::ranges::any_of(slots_, waits)) note_activity();
    const auto left = last_active_ + longest_idleness_ - applications_.broker.scheduler().steady_now();
    if (left > broker::Duration::zero()) return watch_for_idleness(std::chrono::ceil<broker::Duration>(left));
    channel_.abandon(
        fmt::format("it made no call for the channel's DISCINT({})", longest_idleness_ / std::chrono::seconds(1)));
  });
}

void ServerConnection::flush() {
  note_activity();
  channel_.flush();
}

}  // namespace psgate::gateway
