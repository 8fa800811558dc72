// The bodies of MQI calls. Each follows an ApiHeader, and a reply has the shape of its request.
#pragma once

#include "codec/channel/mqi.hpp"
#include "codec/channel/segment.hpp"
#include "codec/md.hpp"

namespace psgate::codec::channel {

using Handle = std::int32_t;

struct ApiHeader {
  static constexpr std::string_view name = "API header";
  static constexpr Reason reason = Reason::connection_broken;
  static constexpr std::size_t size = 16;

  std::uint32_t reply_length = 0;
  Completion completion = Completion::ok;
  Reason reason_code = Reason::none;
  Handle handle = 0;

  static void fields(auto& self, auto& io) {
    io.big_endian("ReplyLen", self.reply_length);
    io.integer("CompCode", self.completion);
    io.integer("Reason", self.reason_code);
    io.integer("Hobj", self.handle);
  }
};

template <SegmentType Type>
struct Call {
  static constexpr SegmentType type = Type;
  static constexpr std::string_view name = "Call";
  static constexpr Reason reason = Reason::connection_broken;

  static void fields(auto& /*self*/, auto& /*io*/) {}
};

using DisconnectCall = Call<SegmentType::disconnect>;
using CommitCall = Call<SegmentType::commit>;
using BackOutCall = Call<SegmentType::back_out>;

inline void rest_of_call(Reader& reader, Bytes& bytes) { bytes = reader.take("Extension", reader.remaining()); }
inline void rest_of_call(Writer& writer, const Bytes& bytes) { writer.append(bytes); }

struct ConnectCall : Call<SegmentType::connect> {
  std::string q_mgr, appl_name;
  std::int32_t appl_type = 0;
  ByteArray<32> accounting_token{};
  std::int32_t call_flags = 1, options = 0;
  // The FCNO, which clients from V5.3 on add.
  std::int32_t fcno_version = 1;
  Id connection_id{};
  // What follows it, in which a client that is reconnecting gives the start of its former connection's id.
  Bytes extension;

  // Whether the client will connect again by itself: MQCNO_RECONNECT or MQCNO_RECONNECT_Q_MGR.
  [[nodiscard]] bool reconnects() const { return (options & 0x0500'0000) != 0; }

  static void fields(auto& self, auto& io) {
    io.text("QMgrName", self.q_mgr, 48);
    io.text("ApplName", self.appl_name, 28);
    io.integer("ApplType", self.appl_type);
    io.bytes("AccountingToken", self.accounting_token);
    if (!io.has(8)) return;
    io.integer("CallFlags", self.call_flags);
    io.integer("Options", self.options);
    if (!io.has(140)) return;
    io.eye_catcher("FCNO");
    io.integer("Version", self.fcno_version);
    io.reserved(4);
    io.bytes("ConnectionId", self.connection_id);
    io.reserved(104);
    rest_of_call(io, self.extension);
  }
};

template <class Structure>
void optional_structure(Reader& reader, std::optional<Structure>& value) {
  if (reader.has(sizeof(std::int32_t))) reader.structure(value.emplace());
}
template <class Structure>
void optional_structure(Writer& writer, const std::optional<Structure>& value) {
  if (value) writer.structure(*value);
}

struct OpenCall : Call<SegmentType::open> {
  Od od;
  std::int32_t options = 0;
  std::optional<Fopa> fopa;  // From V7 on.

  static void fields(auto& self, auto& io) {
    io.structure(self.od);
    io.integer("Options", self.options);
    optional_structure(io, self.fopa);
  }
};

// Its reply has no body.
struct CloseCall : Call<SegmentType::close> {
  std::int32_t options = 0;

  static void fields(auto& self, auto& io) {
    if (io.has(4)) io.integer("Options", self.options);
  }
};

// The data follows in the request only.
struct PutCall : Call<SegmentType::put> {
  Md md;
  Pmo pmo;
  std::int32_t length = 0;

  static void fields(auto& self, auto& io) {
    io.structure(self.md);
    io.structure(self.pmo);
    io.integer("BufferLength", self.length);
  }
};

struct Put1Call : Call<SegmentType::put1> {
  Od od;
  PutCall put;

  static void fields(auto& self, auto& io) {
    io.structure(self.od);
    PutCall::fields(self.put, io);
  }
};

// `length` is the buffer's in the request and the message's in the reply, where as much data as fits follows.
struct GetCall : Call<SegmentType::get> {
  Md md;
  Gmo gmo;
  std::int32_t length = 0;

  static void fields(auto& self, auto& io) {
    io.structure(self.md);
    io.structure(self.gmo);
    io.integer("BufferLength", self.length);
  }
};

struct StatCall : Call<SegmentType::stat> {
  static constexpr std::int32_t async_errors = 0;

  std::int32_t status_type = async_errors;
  Sts sts;

  static void fields(auto& self, auto& io) {
    io.integer("Type", self.status_type);
    io.structure(self.sts);
  }
};

// The selectors follow; then, in MQSET's request and MQINQ's reply, the integers and the characters.
template <SegmentType Type>
struct AttributesCall : Call<Type> {
  std::int32_t selector_count = 0, integer_count = 0, character_length = 0;

  static void fields(auto& self, auto& io) {
    if (!io.has(1)) return;  // MQSET's reply.
    io.integer("SelectorCount", self.selector_count);
    io.integer("IntAttrCount", self.integer_count);
    io.integer("CharAttrLength", self.character_length);
  }
};

using InquireCall = AttributesCall<SegmentType::inquire>;
using SetCall = AttributesCall<SegmentType::set>;

}  // namespace psgate::codec::channel
