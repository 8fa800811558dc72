// A peer that speaks the protocol of a shared socket.
#pragma once

#include "tests/gateway/channel_rig.hpp"

namespace psgate::gateway {

class Sharing : public RawChannel {
 protected:
  using Request = wire::RequestMessages;
  using Action = wire::SocketAction;
  using Code = wire::Notification::Code;

  Sharing() {
    define("DEFINE QLOCAL(OTHER); DEFINE CHANNEL(TWO) CHLTYPE(SVRCONN) SHARECNV(2)");
    greet();
  }

  void greet() {
    say(segment(Type::initial_data, encode(wire::InitialData{.fap_level = wire::fap_level_v7,
                                                             .capabilities1 = capabilities,
                                                             .max_transmission_size = 1024,
                                                             .channel = "TWO",
                                                             .conversations = 10})));
    say(opening(1));
  }

  static codec::Bytes encode(const auto& structure) { return codec::write(structure, aix).value(); }
  static codec::Bytes on(std::uint32_t conversation, Type type, const codec::Bytes& body,
                         std::uint8_t flags = wire::segment_flags::whole) {
    codec::Bytes bytes;
    wire::write_segments(bytes, {type, flags, aix, {wire::Addressee::Kind::conversation, conversation}}, {body}, 1024);
    return bytes;
  }
  template <class Call>
  static codec::Bytes on(std::uint32_t conversation, const Call& call, wire::Handle handle = 0,
                         const codec::Bytes& data = {}) {
    return on(conversation, Call::type, encode(wire::ApiHeader{.handle = handle}) + encode(call) + data);
  }
  // Q gets handle 1, and OTHER 2.
  static codec::Bytes opening(std::uint32_t conversation) {
    return on(conversation, wire::ConnectCall()) +
           on(conversation, wire::OpenCall{.od = {.object_name = "Q"}, .options = input_and_output}) +
           on(conversation, wire::OpenCall{.od = {.object_name = "OTHER"}, .options = input_and_output});
  }
  static codec::Bytes action(std::uint32_t conversation, Action::Kind kind) {
    return on(1, Type::socket_action, encode(Action{conversation, kind}));
  }
  static codec::Bytes ask(Request request) {
    request.flags |= Request::new_selection;
    return on(1, Type::request_messages, encode(request),
              wire::segment_flags::whole | (request.has(Request::last_try) ? wire::segment_flags::confirm_request : 0));
  }
  static codec::Bytes tell(Code code, std::int32_t value) {
    return on(1, Type::notification, encode(wire::Notification{.code = code, .value = value}));
  }

  // The data of each message, and the code and any value of each notification.
  Texts heard(const codec::Bytes& said = {}) {
    const codec::Bytes answer = say(said);
    Texts events;
    wire::AsyncMessage message;
    for (codec::ByteView rest = answer; !rest.empty();) {
      const wire::Segment next = wire::read_segment(rest, 1024).value().value();
      rest.remove_prefix(next.size());
      if (next.header.type == Type::notification) {
        codec::Reader reader(next.body, aix);
        const auto note = codec::read<wire::Notification>(reader).value();
        events.push_back(fmt::format("{}:{}", static_cast<int>(note.code), note.value));
      } else if (next.header.type == Type::async_message) {
        if ((next.header.flags & wire::segment_flags::first) != 0) events.emplace_back();
        EXPECT_TRUE(wire::read_async_message(next, message, events.back()));
      }
    }
    return events;
  }
};

}  // namespace psgate::gateway
