// The bodies of the segments that come before and between MQI calls.
#pragma once

#include "codec/label.hpp"

namespace psgate::codec::channel {

inline constexpr std::uint8_t fap_level_v6 = 8, fap_level_v7 = 10;

[[nodiscard]] constexpr bool is_v7(std::uint8_t fap_level) { return fap_level > fap_level_v6; }

namespace capabilities1 {
inline constexpr std::uint8_t message_sequence = 0x01, conversion = 0x02, split_messages = 0x04;
inline constexpr std::uint8_t request_initiation = 0x08, mqi_request = 0x20;
}  // namespace capabilities1
namespace capabilities2 {
inline constexpr std::uint8_t distribution_lists = 0x01, xa_request = 0x10, spi_request = 0x40;
}
namespace capabilities3 {
// IBM's client offers it again if it is refused, and makes no use of it at this level.
inline constexpr std::uint8_t generate_conn_tag = 0x20;
}  // namespace capabilities3
// Each says that the server changed that value, and wants to hear it agreed.
namespace objections {
inline constexpr std::uint8_t ccsid = 0x01, transmission_size = 0x04, fap_level = 0x08, message_size = 0x10;
inline constexpr std::uint8_t encoding = 0x02, batch_size = 0x20, heartbeat = 0x80;
}  // namespace objections
namespace objections2 {
inline constexpr std::uint8_t header_compression = 0x01, data_compression = 0x02;
}

// The 208 bytes that V7 has. V6 has 128, older peers send fewer, and later ones more.
struct InitialData {
  static constexpr std::string_view name = "ID";
  static constexpr Reason reason = Reason::connection_broken;
  static constexpr std::uint8_t unused = 0xFF;

  std::uint8_t fap_level = fap_level_v6;
  std::uint8_t capabilities1 = 0, refused1 = 0, objections = 0;
  std::uint16_t batch_size = 0;
  std::int32_t max_transmission_size = 0, max_message_size = 0, sequence_wrap = 0;
  std::string channel;
  std::uint8_t capabilities2 = 0, refused2 = 0;
  std::uint16_t ccsid = 0;
  std::string q_mgr;
  std::int32_t heartbeat_seconds = 0;
  std::uint8_t objections2 = 0;
  // Lists of methods, of which 0 is "none".
  ByteArray<2> header_compression{0, unused};
  ByteArray<16> data_compression{0,      unused, unused, unused, unused, unused, unused, unused,
                                 unused, unused, unused, unused, unused, unused, unused, unused};
  std::int32_t conversations = 0;  // That may share the socket; 0 if it is not shared.
  std::uint8_t capabilities3 = 0, refused3 = 0;
  std::string product, q_mgr_id;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("ID  ");
    io.integer("FapLevel", self.fap_level);
    io.integer("CapFlag1", self.capabilities1);
    io.integer("ECapFlag1", self.refused1);
    io.integer("IniErrFlg1", self.objections);
    io.reserved(2);
    io.integer("MaxMsgBtch", self.batch_size);
    io.integer("MaxTrSize", self.max_transmission_size);
    io.integer("MaxMsgSize", self.max_message_size);
    io.integer("SeqWrapVal", self.sequence_wrap);
    io.text("ChannelName", self.channel, 20);
    if (!io.has(56)) return;
    io.integer("CapFlag2", self.capabilities2);
    io.integer("ECapFlag2", self.refused2);
    io.integer("CCSID", self.ccsid);
    io.text("QMgrName", self.q_mgr, 48);
    io.integer("HBInterval", self.heartbeat_seconds);
    if (!io.has(28)) return;
    io.reserved(2);
    io.integer("IniErrFlg2", self.objections2);
    io.reserved(1);
    io.bytes("HdrCprsLst", self.header_compression);
    io.bytes("MsgCprsLst", self.data_compression);
    io.reserved(6);
    if (!is_v7(self.fap_level) || !io.has(80)) return;
    io.integer("ConvPerSocket", self.conversations);
    io.integer("CapFlag3", self.capabilities3);
    io.integer("ECapFlag3", self.refused3);
    io.reserved(14);  // Ends in process, thread and trace ids.
    io.text("ProductId", self.product, 12);
    io.text("QMgrId", self.q_mgr_id, 48);
  }
};

// Who the client says it is. Nothing here is proof.
struct UserId {
  static constexpr std::string_view name = "UID";
  static constexpr Reason reason = Reason::connection_broken;

  std::string user, password, long_user;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("UID ");
    io.text("UserId", self.user, 12);
    io.text("Password", self.password, 12);
    if (!io.has(104)) return;
    io.text("LongUserId", self.long_user, 64);
    io.reserved(40);
  }
};

// The user and the password follow, with no gap.
struct Credentials {
  static constexpr std::string_view name = "CAUT";
  static constexpr Reason reason = Reason::connection_broken;

  std::int32_t type = 1;
  std::uint32_t user_room = 0, password_room = 0, user_length = 0, password_length = 0;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("CAUT");
    io.integer("AuthType", self.type);
    io.integer("UsrMaxLen", self.user_room);
    io.integer("PwdMaxLen", self.password_room);
    io.integer("UsrLength", self.user_length);
    io.integer("PwdLength", self.password_length);
  }
};

enum class StatusCode : std::int32_t {
  none = 0,
  no_such_channel = 1,
  wrong_channel_type = 2,
  q_mgr_unavailable = 3,
  sequence_error = 4,
  q_mgr_ending = 5,
  cannot_store = 6,
  stopped_by_user = 7,
  disconnect_interval = 8,
  no_such_queue = 9,
  protocol_error = 16,
  batch_failed = 17,
  wrap_differs = 21,
  channel_unavailable = 22,
  cipher_spec = 24,
  peer_name = 25,
  client_certificate = 26,
  fap_level = 242,
  negotiation_failed = 243,
};

struct ChannelStatus {
  static constexpr std::string_view name = "STATUS";
  static constexpr Reason reason = Reason::connection_broken;

  std::int32_t length = 8;
  StatusCode code{};

  static void fields(auto& self, auto& io) {
    io.integer("Length", self.length);
    io.integer("Code", self.code);
  }
};

}  // namespace psgate::codec::channel
