#include "gateway/client/client_channel.hpp"

namespace psgate::gateway::client {
namespace {

using Type = wire::SegmentType;
namespace flags = wire::segment_flags;

constexpr std::int32_t transmission_size = 32748, longest_message = 100 * 1024 * 1024;
constexpr std::size_t room_for_structures = 4096;
constexpr int max_negotiation_rounds = 8;

}  // namespace

Status ClientChannel::send(Type type, std::uint8_t segment_flags, const auto& structure) {
  PSGATE_TRY(const codec::Bytes body, codec::write(structure, options_.coding));
  wire::Addressee to = addressee_;
  if (type == Type::request_messages || type == Type::notification) {
    to.request = (segment_flags & flags::confirm_request) != 0 ? wire::answered_request : wire::unanswered_request;
  }
  wire::write_segments(output_, {type, segment_flags, options_.coding, to}, {body}, transmission_size);
  return status();
}

Status ClientChannel::post(wire::Handle handle, const wire::PutCall& call, codec::ByteView data) {
  PSGATE_TRY(const codec::Bytes structures, codec::write(call, options_.coding));
  return status().map([&] { send_call(call.type, {.handle = handle}, structures, data); });
}

Status ClientChannel::request(const wire::RequestMessages& request) {
  return send(Type::request_messages,
              request.has(wire::RequestMessages::last_try) ? flags::whole | flags::confirm_request : flags::whole,
              request);
}

Status ClientChannel::notify(const wire::Notification& notification, bool wants_answer) {
  return send(Type::notification, wants_answer ? flags::whole | flags::confirm_request : flags::whole, notification);
}

void ClientChannel::start(std::function<void(Status)> done) {
  using namespace wire::capabilities1;
  pending_ = [done = std::move(done)](const Result<codec::Reader>& reply) { done(reply.map([](const auto&) {})); };
  agreed_ = {.fap_level = options_.level == Level::v6 ? wire::fap_level_v6 : wire::fap_level_v7,
             .capabilities1 = conversion | split_messages | mqi_request,
             .max_transmission_size = transmission_size,
             .max_message_size = longest_message,
             .channel = options_.channel,
             .ccsid = static_cast<std::uint16_t>(options_.coding.ccsid),
             .q_mgr = options_.q_mgr,
             .heartbeat_seconds = 1,  // The larger one counts, so this leaves it to the server.
             .conversations = options_.level == Level::shared ? 1 : 0};
  agreed_.data_compression.front() = static_cast<std::uint8_t>(options_.compression);
  if (const Status sent = send(Type::initial_data, flags::whole | flags::confirm_request, agreed_); !sent) {
    break_off(sent.error());
  }
}

void ClientChannel::exchange(Type type, wire::ApiHeader header, codec::ByteView structures, codec::ByteView data,
                             Completion done) {
  if (broken_) return done(tl::make_unexpected(*broken_));
  pending_ = std::move(done);
  send_call(type, header, structures, data);
}

void ClientChannel::exchange(Type type, codec::ByteView body, Completion done) {
  if (broken_) return done(tl::make_unexpected(*broken_));
  pending_ = std::move(done);
  wire::write_segments(output_, {type, flags::whole, options_.coding, addressee_}, {body},
                       static_cast<std::size_t>(agreed_.max_transmission_size));
}

void ClientChannel::send_call(Type type, wire::ApiHeader header, codec::ByteView structures, codec::ByteView data) {
  // As IBM's client counts it: the whole request under one short segment header, and a get's buffer.
  constexpr std::size_t segment_header = 28;
  header.reply_length +=
      static_cast<std::uint32_t>(segment_header + wire::ApiHeader::size + structures.size() + data.size());
  const codec::Bytes start = codec::write(header, options_.coding).value();
  const bool compresses = compression() != wire::Compression::none && !data.empty();
  codec::Bytes plain;
  wire::write_segments(compresses ? plain : output_, {type, flags::whole, options_.coding, addressee_},
                       {start, structures, data}, static_cast<std::size_t>(agreed_.max_transmission_size));
  wire::Compressor compressor(compression(), start.size() + structures.size());
  for (codec::ByteView rest = plain; !rest.empty();) {
    const wire::Segment segment = wire::read_segment(rest, SIZE_MAX).value().value();
    compressor.append(output_, segment);
    rest.remove_prefix(segment.size());
  }
}

void ClientChannel::receive(codec::ByteView bytes) {
  input_ += bytes;
  if (const Status status = process(); !status) break_off(status.error());
}

void ClientChannel::break_off(const codec::Error& cause) {
  if (!broken_) broken_ = cause;
  if (pending_) std::exchange(pending_, {})(tl::make_unexpected(*broken_));
}

Status ClientChannel::process() {
  codec::ByteView rest = input_;
  codec::Bytes expanded;
  for (;;) {
    PSGATE_TRY(const auto sent, wire::read_segment(rest, transmission_size));
    if (!sent) break;
    rest.remove_prefix(sent->size());
    PSGATE_TRY(const auto segment,
               wire::expand(*sent, compression(), static_cast<std::size_t>(agreed_.max_transmission_size), expanded));
    const Type type = segment.header.type;
    if (type == Type::status) {
      PSGATE_CHECK(on_status(segment));
    } else if (type == Type::heartbeat) {
      if ((segment.header.flags & flags::confirm_request) == 0) continue;
      wire::write_segments(output_, {type, flags::whole, options_.coding, segment.header.to}, {}, transmission_size);
    } else if (type == Type::async_message || type == Type::notification) {
      PSGATE_CHECK(on_arrival(segment));
    } else if (!pending_) {
      return fail(Reason::connection_broken, "the server answered when nothing was asked");
    } else if (type == Type::initial_data) {
      PSGATE_CHECK(on_initial_data(segment));
    } else {
      PSGATE_TRY(const auto whole, reassembler_.add(segment, longest_message + room_for_structures));
      if (whole) std::exchange(pending_, {})(codec::Reader(whole->body, whole->header.coding));
    }
  }
  input_.erase(0, input_.size() - rest.size());
  return {};
}

Status ClientChannel::on_arrival(const wire::Segment& segment) {
  if (agreed_.conversations == 0) return fail(Reason::connection_broken, "the server sent what needs a shared channel");
  if (segment.header.type == Type::notification) {
    codec::Reader reader(segment.body, segment.header.coding);
    return codec::read<wire::Notification>(reader).map([&](const auto& it) { arrivals.emplace_back(it); });
  }
  PSGATE_CHECK(wire::read_async_message(segment, arriving_.message, arriving_.data));
  if (arriving_.data.size() > longest_message)
    return fail(Reason::connection_broken, "the server's message has no end");
  if ((segment.header.flags & flags::last) != 0) arrivals.emplace_back(std::exchange(arriving_, {}));
  return {};
}

Status ClientChannel::on_initial_data(const wire::Segment& segment) {
  constexpr std::int32_t least_transmission_size = 1024;
  codec::Reader reader(segment.body, segment.header.coding);
  PSGATE_TRY(agreed_, codec::read<wire::InitialData>(reader));
  if (agreed_.data_compression.front() == wire::InitialData::unused) agreed_.data_compression.front() = 0;
  agreed_.max_transmission_size = std::min(agreed_.max_transmission_size, transmission_size);
  if (++negotiation_rounds_ > max_negotiation_rounds || agreed_.max_transmission_size < least_transmission_size ||
      (compression() != wire::Compression::none && compression() != options_.compression)) {
    return fail(Reason::channel_config_error, "the channel's negotiation failed");
  }
  if (agreed_.conversations > 0) addressee_.kind = wire::Addressee::Kind::conversation;
  if ((segment.header.flags & flags::error) != 0) {
    agreed_.objections = agreed_.objections2 = agreed_.refused1 = agreed_.refused2 = agreed_.refused3 = 0;
    return send(Type::initial_data, flags::whole | flags::confirm_request, agreed_);
  }
  const wire::UserId claim{.user = ccsid::cut(options_.user, ccsid::utf8, 12), .long_user = options_.user};
  PSGATE_CHECK(send(Type::user_id, flags::whole, claim));
  if (!options_.password.empty()) return send_credentials();
  std::exchange(pending_, {})(reader);
  return {};
}

Status ClientChannel::send_credentials() {
  PSGATE_TRY(const codec::Bytes user, codec::encode_text(options_.user, options_.coding));
  PSGATE_TRY(const codec::Bytes password, codec::encode_text(options_.password, options_.coding));
  const auto user_size = static_cast<std::uint32_t>(user.size()),
             password_size = static_cast<std::uint32_t>(password.size());
  const wire::Credentials lengths{1, user_size, password_size, user_size, password_size};
  PSGATE_TRY(codec::Bytes body, codec::write(lengths, options_.coding));
  body += user + password;
  body.resize(codec::padded_to_word(body.size()));
  wire::write_segments(output_, {Type::credentials, flags::whole, options_.coding, addressee_}, {body},
                       transmission_size);
  return {};
}

Status ClientChannel::on_status(const wire::Segment& segment) {
  codec::Reader reader(segment.body, segment.header.coding);
  if ((segment.header.flags & (flags::error | flags::close_channel)) == 0) {
    if ((segment.header.flags & flags::accepted) != 0 && pending_)
      std::exchange(pending_, {})(reader);  // The credentials.
    return {};
  }
  const wire::StatusCode code = codec::read<wire::ChannelStatus>(reader).value_or(wire::ChannelStatus()).code;
  if (code == wire::StatusCode::no_such_channel) {
    return fail(Reason::unknown_channel_name, "the server has no channel {}", codec::quoted(options_.channel));
  }
  if (code == wire::StatusCode::cipher_spec)
    return fail(Reason::ssl_initialization_error,
                "the channel requires TLS, with the version or the cipher that its SSLCIPH names");
  if (code == wire::StatusCode::peer_name || code == wire::StatusCode::client_certificate) {
    return fail(Reason::jsse_error, "the channel requires a client certificate that matches its SSLPEER");
  }
  if (code == wire::StatusCode::channel_unavailable) {
    return fail(Reason::channel_not_available, "the channel is stopped or full, or this address is blocked");
  }
  const Reason reason =
      code == wire::StatusCode::q_mgr_unavailable ? Reason::q_mgr_not_available : Reason::connection_broken;
  return fail(reason, "the server closed the channel with status {}", static_cast<std::int32_t>(code));
}

}  // namespace psgate::gateway::client
