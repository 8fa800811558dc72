// The calls of IBM's private interface that JMS makes in migration mode. After an SpiCall come an in-out block and then
// an input block in the request or an output block in the reply.
#pragma once

#include "codec/channel/calls.hpp"

namespace psgate::codec::channel {

enum class SpiVerb : std::int32_t { query = 1, put = 2, get = 3, activate = 4 };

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

  static void fields(auto& self, auto& io) {
    io.text("StrucId", self.id, 4);
    io.version(self.version, 1, 1);
    io.struc_length(12);
  }
};

struct SpiQueryOutput : SpiBlock {
  static constexpr SpiVerb verbs[] = {SpiVerb::query, SpiVerb::put, SpiVerb::get, SpiVerb::activate};

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("Count", static_cast<std::int32_t>(std::size(verbs)));
    for (const SpiVerb verb : verbs) {
      io.integer("Verb", verb);
      for (const auto* field : {"MaxInOutVersion", "MaxInVersion", "MaxOutVersion", "Flags"}) io.integer(field, 1);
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

  static void fields(auto& self, auto& io) {
    SpiBlock::fields(self, io);
    io.integer("Options", self.options);
    io.integer("BufferLength", self.length);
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

}  // namespace psgate::codec::channel
