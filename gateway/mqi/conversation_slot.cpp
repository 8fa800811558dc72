#include "gateway/mqi/conversation_slot.hpp"

#include "gateway/mqi/segmentation.hpp"

namespace psgate::gateway {
namespace {

using Type = wire::SegmentType;
namespace flags = wire::segment_flags;

// With an MQSD's strings, each of which may grow when it is converted.
constexpr std::size_t room_for_structures = 4096, room_for_strings = std::size_t{8} * broker::longest_text;

// Each slice is whole segments, so the peer sees no difference.
Output::Source in_slices(wire::SegmentHeader header, codec::Bytes start, codec::ByteView body, BodyOwner owner,
                         std::size_t segment_size) {
  return
      [header, body, segment_size, start = std::move(start), owner = std::move(owner)](codec::Bytes& stream) mutable {
        const std::size_t room = segment_size - header.to.header_size();
        const codec::ByteView part = body.substr(0, Output::slice / room * room - start.size() % room);
        body.remove_prefix(part.size());
        if (body.empty()) header.flags |= flags::last;
        wire::write_segments(stream, header, {std::exchange(start, {}), part}, segment_size);
        header.flags = flags::none;
        return !body.empty();
      };
}

Output::Source in_slices(wire::SegmentHeader header, const wire::AsyncMessage& message, const codec::Spliced& data,
                         BodyOwner owner, std::size_t segment_size) {
  return [header, message, data, segment_size, owner = std::move(owner),
          end = std::size_t{0}](codec::Bytes& stream) mutable {
    const std::size_t first = std::exchange(end, end + Output::slice / segment_size);
    return wire::write_async_message(stream, header, message, data, segment_size, first, end);
  };
}

}  // namespace

ServerConnection::Slot::Slot(ServerConnection& connection, wire::Addressee addressee)
    : conversation(connection.applications_, connection.peer_, *this),
      connection_(connection),
      channel_(connection.channel_),
      peer_(connection.peer_),
      addressee_(addressee),
      heartbeat_(connection.applications_.broker.scheduler()) {
  conversation.claim = connection.claim_;
  ++peer_.conversations;
}

ServerConnection::Slot::~Slot() {
  --peer_.conversations;
  connection_.bytes_held_ -= held_for_call_ + held_for_message_;
  if (received_ > 0) --connection_.unfinished_calls_;
}

std::size_t ServerConnection::Slot::longest_call() const {
  if (!conversation.connected()) return room_for_structures;
  const std::int32_t allowed = may_be_long_
                                   ? broker::greatest_message_length
                                   : connection_.applications_.broker.catalog().queue_manager().max_message_length;
  return std::min(static_cast<std::size_t>(allowed), peer_.max_message_length) + room_for_structures +
         (peer_.is_v7 ? room_for_strings : 0);
}

bool ServerConnection::Slot::reserve_for(const wire::Segment& segment, broker::Task retry) {
  return grow(held_for_call_, std::min(received_ + segment.body.size(), longest_call()), std::move(retry));
}

Status ServerConnection::Slot::on_call(const wire::Segment& segment) {
  if ((segment.header.flags & flags::whole) == flags::first) may_be_long_ = may_exceed_longest_message(segment);
  PSGATE_TRY(auto whole, reassembler_.add(segment, longest_call()));
  if (received_ > 0) --connection_.unfinished_calls_;
  received_ = whole ? 0 : received_ + std::max<std::size_t>(segment.body.size(), 1);
  if (!whole) {
    ++connection_.unfinished_calls_;
    return {};
  }
  channel_.note_whole_received();
  call_ = whole->header.to.request;
  ++peer_.calls;
  peer_.last_call = connection_.applications_.broker.scheduler().now();
  PSGATE_CHECK(conversation.handle(std::move(*whole)));
  if (call_ && (segment.header.type == Type::get || segment.header.type == Type::spi)) beat();
  return {};
}

void ServerConnection::Slot::reply(Type type, codec::ByteView start, codec::ByteView body, BodyOwner owner,
                                   std::size_t data_size) {
  const wire::Addressee to = for_request(call_.value_or(0));
  const std::size_t size = start.size() + body.size();
  const auto slices = [&] {
    return in_slices({type, flags::first, peer_.coding, to}, codec::Bytes(start), body, std::move(owner),
                     channel_.segment_size());
  };
  if (data_size > 0) peer_.last_compression = 0;
  if (owner && channel_.compresses(data_size)) {
    channel_.send_compressed(slices(), size, size - data_size);
  } else if (owner && body.size() > Output::slice) {
    channel_.output().add(slices(), size);
  } else {
    channel_.send(to, type, flags::whole, {start, body});
  }
  omit_reply();
}

void ServerConnection::Slot::omit_reply() {
  call_.reset();
  heartbeat_.cancel();
  resize(held_for_call_, 0);
  resize(held_for_message_, 0);
  connection_.flush();
}

void ServerConnection::Slot::notify(std::uint32_t request, const wire::Notification& notification) {
  channel_.send(for_request(request), Type::notification, flags::whole,
                {codec::write(notification, peer_.coding).value()});
  resize(held_for_message_, 0);
  connection_.flush();
}

void ServerConnection::Slot::deliver(const wire::AsyncMessage& message, const codec::Spliced& data, BodyOwner owner) {
  const wire::SegmentHeader header{
      .type = Type::async_message, .coding = peer_.coding, .to = for_request(wire::unanswered_request)};
  const std::size_t segment_size = channel_.segment_size();
  const auto slices = [&] { return in_slices(header, message, data, std::move(owner), segment_size); };
  peer_.last_compression = 0;
  if (owner && channel_.compresses(data.size())) {
    channel_.send_compressed(slices(), data.size());
  } else if (owner && data.size() > Output::slice) {
    channel_.output().add(slices(), data.size());
  } else {
    wire::write_async_message(channel_.output().tail(), header, message, data, segment_size);
  }
  resize(held_for_message_, 0);
  connection_.flush();
}

bool ServerConnection::Slot::reserve(std::size_t size, broker::Task retry) {
  return grow(held_for_message_, size, std::move(retry));
}

// Only one of a client's sockets may have broken. If another were closed, it would start reconnecting all over again.
void ServerConnection::Slot::abandon(std::string_view cause) {
  if (peer_.max_conversations == 0) return channel_.abandon(cause);
  ServerConnection& connection = connection_;
  connection.drop(addressee_.conversation, cause);
  connection.flush();
}

wire::Addressee ServerConnection::Slot::for_request(std::uint32_t request) const {
  return {addressee_.kind, addressee_.conversation, request};
}

bool ServerConnection::Slot::grow(std::size_t& part, std::size_t size, broker::Task retry) {
  if (!channel_.reserve(connection_.bytes_held_ - part + size, std::move(retry))) return false;
  resize(part, size);
  return true;
}

void ServerConnection::Slot::resize(std::size_t& part, std::size_t size) {
  connection_.bytes_held_ += size - std::exchange(part, size);
}

// On a shared socket it is the client that asks whether the other end is alive. On one that is not, the server shows
// that it is, and only while a get waits.
void ServerConnection::Slot::beat() {
  if (peer_.heartbeat_seconds == 0 || peer_.max_conversations > 0) return;
  heartbeat_.start(std::chrono::seconds(peer_.heartbeat_seconds), [this] {
    // IBM's client takes a heartbeat that asks for no answer for the reply to its call.
    if (channel_.output().empty()) channel_.send({}, Type::heartbeat, flags::whole | flags::confirm_request);
    beat();
    channel_.flush();
  });
}

}  // namespace psgate::gateway
