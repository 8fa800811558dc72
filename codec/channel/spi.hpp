// The calls of IBM's private interface that its Java client makes. After an SpiCall come an in-out block and then an
// input block in the request or an output block in the reply.
#pragma once

#include "codec/channel/subscribe.hpp"

namespace psgate::codec::channel {

enum class SpiVerb : std::int32_t {
  query = 1,
  put = 2,
  get = 3,
  activate = 4,
  reserve = 6,
  subscribe = 7,
  notify = 11,
  open = 12
};

struct SpiCall : Call<SegmentType::spi> {
  SpiVerb verb{};
  std::int32_t version = 1, max_reply_size = 0;

  static void fields(auto& self, auto& io) {
    io.integer("Verb", self.verb);
    io.integer("Version", self.version);
    io.integer("MaxReplySize", self.max_reply_size);
  }
};

struct SpiBlock {
  static constexpr std::string_view name = "SPI block";
  static constexpr Reason reason = Reason::connection_broken;

  std::string id;
  std::int32_t version = 1;

  static void fields(auto& self, auto& io, std::int32_t highest_version = 1) {
    io.text("StrucId", self.id, 4);
    io.version(self.version, 1, highest_version);
    io.struc_length(12);
  }
};

// The version of a put's input block that has a delivery delay.
inline constexpr std::int32_t spi_put_with_delay = 3;

// Each verb up to the last has its place, which is empty if the verb is absent.
struct SpiQueryOutput : SpiBlock {
  SpiVerb last{};

  static void fields(auto& self, auto& io) {
    using enum SpiVerb;
    SpiBlock::fields(self, io);
    io.integer("Count", self.last);
    for (std::int32_t number = 1; number <= static_cast<std::int32_t>(self.last); ++number) {
      const auto verb = static_cast<SpiVerb>(number);
      const bool exists = verb <= activate || verb == reserve || verb == subscribe || verb >= notify;
      io.integer("Verb", exists ? number : 0);
      io.integer("MaxInOutVersion", exists ? 1 : 0);
      io.integer("MaxInVersion", !exists ? 0 : verb == put && self.last == open ? spi_put_with_delay : 1);
      io.integer("MaxOutVersion", exists ? 1 : 0);
      io.integer("Flags", exists ? 1 : 0);
    }
  }
};

struct SpiPutInOut : SpiBlock {
  Md md;
  Pmo pmo;

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.structure(self.md);
    io.structure(self.pmo);
  }
};

// The data follows.
struct SpiPutInput : SpiBlock {
  static constexpr std::int32_t deferred = 0x4;

  std::int32_t options = 0, length = 0;
  std::int64_t delay_ms = 0;

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io, spi_put_with_delay);
    io.integer("Options", self.options);
    io.integer("BufferLength", self.length);
    if (self.version >= 2) io.reserved(4);
    if (self.version >= spi_put_with_delay) io.integer("DeliveryDelay", self.delay_ms);
  }
};

struct SpiGetInOut : SpiBlock {
  Md md;
  Gmo gmo;

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.structure(self.md);
    io.structure(self.gmo);
  }
};

struct SpiGetInput : SpiBlock {
  std::int32_t batch_size = 0, batch_interval = 0, buffer_length = 0;

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("BatchSize", self.batch_size);
    io.integer("BatchInterval", self.batch_interval);
    io.integer("MaxMsgLength", self.buffer_length);
  }
};

// The data follows.
struct SpiGetOutput : SpiBlock {
  std::int32_t options = 0, length = 0;

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("Options", self.options);
    io.integer("DataLength", self.length);
  }
};

struct SpiActivateInput : SpiBlock {
  static constexpr std::int32_t activate = 1, cancel = 2;

  std::int32_t options = 0;
  std::string q_name, q_mgr_name;
  Id msg_id{};

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("Options", self.options);
    io.text("QName", self.q_name, 48);
    io.text("QMgrName", self.q_mgr_name, 48);
    io.bytes("MsgId", self.msg_id);
  }
};

// A run of MsgIds, for the puts that get no reply. The client counts in the last three bytes of the first.
struct SpiReserveOutput : SpiBlock {
  static constexpr std::size_t counter_size = 3;

  Id first{};

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("ActualReservation", (1 << 8 * counter_size) - 1);
    io.integer("TagIncrementOffset", static_cast<std::int32_t>(self.first.size() - counter_size + 1));
    io.bytes("BaseTag", self.first);
  }
};

// Ends the wait of a connection's get.
struct SpiNotifyInput : SpiBlock {
  std::int32_t options = 0;
  Reason reason_code = Reason::xwait_canceled;
  Id connection_id{};

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("Options", self.options);
    io.integer("Reason", self.reason_code);
    io.bytes("ConnectionId", self.connection_id);
  }
};

// The input and the output of an open.
struct SpiOpenBlock : SpiBlock {
  static constexpr std::int32_t save_context = 0x3;

  std::int32_t options = 0, private_options = 0;
  ObjectDefaults defaults;
  Od od;

  static void fields(auto& self, auto& io) {
    std::int32_t version = 1;
    SpiBlock::fields(self, io);
    io.eye_catcher("LPOO");
    io.version(version, 1, 1);
    io.integer("Options", self.options);
    io.integer("LpiOptions", self.private_options);
    ObjectDefaults::fields(self.defaults, io);
    io.structure(self.od);
  }
};

// What JMS adds to an MQSD.
struct Lsd {
  static constexpr std::string_view name = "LSD";
  static constexpr Reason reason = Reason::sd_error;
  static constexpr std::int32_t join_shared = 0x10, by_sub_id = 0x20000;

  std::int32_t options = 0;
  VarString sub_identity;
  Id sub_id{};
  std::int32_t read_ahead = 0, open_options = 0;  // Of the managed queue.
  std::string q_mgr_name, q_name;
  Id correl_id{};
  std::int32_t psprop = 3, scope = 0, type = 1;

  static void fields(auto& self, auto& io) {
    std::int32_t version = 1;
    StringArea strings(io);
    io.eye_catcher("LSD ");
    io.version(version, 1, 1);
    io.integer("Options", self.options);
    strings.field("SubIdentity", self.sub_identity, Reason::sd_error);
    io.bytes("SubId", self.sub_id);
    io.integer("DestReadAhead", self.read_ahead);
    io.integer("DestOpenOptions", self.open_options);
    io.text("DestinationQMgr", self.q_mgr_name, 48);
    io.text("DestinationQName", self.q_name, 48);
    io.bytes("SubCorrelId", self.correl_id);
    io.integer("PSPropertyStyle", self.psprop);
    io.integer("SubScope", self.scope);
    io.integer("SubType", self.type);
    strings.finish();
  }
};

// The input and the output of a subscribe. The handle in the call's header is the queue's.
struct SpiSubscribeBlock : SpiBlock {
  Handle subscription = 0;
  Lsd lsd;
  Sd sd;

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("Hsub", self.subscription);
    io.structure(self.lsd);
    io.structure(self.sd);
  }
};

}  // namespace psgate::codec::channel
