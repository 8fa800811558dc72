// A peer that speaks the channel protocol byte by byte, as it likes.
#pragma once

#include "tests/gateway/rig.hpp"

namespace psgate::gateway {

using Type = wire::SegmentType;
using codec::aix;

inline constexpr std::int32_t input_and_output = wire::open_options::input_shared | wire::open_options::output;
inline constexpr std::uint8_t capabilities =
    wire::capabilities1::conversion | wire::capabilities1::split_messages | wire::capabilities1::mqi_request;

inline codec::Bytes segment(Type type, const codec::Bytes& body, std::uint8_t flags = wire::segment_flags::whole) {
  codec::Bytes bytes;
  wire::write_segments(bytes, {type, flags, aix}, {body}, 32748);
  return bytes;
}

template <class Call>
codec::Bytes call(const Call& body, wire::Handle handle = 0, const codec::Bytes& data = {}) {
  return segment(Call::type,
                 codec::write(wire::ApiHeader{.handle = handle}, aix).value() + codec::write(body, aix).value() + data);
}

class RawChannel : public Rig {
 protected:
  RawChannel() { define("DEFINE QLOCAL(Q)\nDEFINE CHANNEL(SMALL) CHLTYPE(SVRCONN) MAXMSGL(100) HBINT(5)"); }

  // The gateway's answer to the bytes.
  codec::Bytes say(const codec::Bytes& bytes) {
    if (!channel) channel.emplace(channels(), Endpoint(), [] {});
    channel->receive(bytes);
    codec::Bytes answer;
    for (std::size_t before = 1; before != answer.size(); channel->resume()) {
      before = answer.size();
      settle();
      answer += channel->take_output();
    }
    return answer;
  }
  static codec::Bytes offer(const std::string& name = "SMALL", std::uint8_t level = wire::fap_level_v6) {
    const wire::InitialData data{.fap_level = level,
                                 .capabilities1 = capabilities,
                                 .max_transmission_size = 32748,
                                 .max_message_size = name == "SMALL" ? 100 : 4 << 20,
                                 .channel = name,
                                 .ccsid = 819,
                                 .heartbeat_seconds = 5};
    return segment(Type::initial_data, codec::write(data, aix).value());
  }
  void connect_and_open() {
    channel.reset();
    say(offer() + call(wire::ConnectCall()) +
        call(wire::OpenCall{.od = {.object_name = "Q"}, .options = input_and_output}));
  }
  static wire::Segment first(const codec::Bytes& answer) { return wire::read_segment(answer, 32766).value().value(); }
  static Reason reason(const codec::Bytes& answer) {
    codec::Reader reader(first(answer).body, aix);
    return codec::read<wire::ApiHeader>(reader)->reason_code;
  }

  std::optional<Channel> channel;
};

}  // namespace psgate::gateway
