// MQMD, the message descriptor.
#pragma once

#include "codec/label.hpp"

namespace psgate::codec {

using Id = ByteArray<24>;

namespace msg_types {
inline constexpr std::int32_t request = 1, reply = 2, report = 4, datagram = 8;
}

namespace report_options {
inline constexpr std::int32_t pan = 0x1, nan = 0x2;
inline constexpr std::int32_t pass_correl_id = 0x40, pass_msg_id = 0x80, pass_discard_and_expiry = 0x4000;
// The bit above each of these asks for the start of the data too, and the bit above that for all of it.
inline constexpr std::int32_t coa = 0x100, cod = 0x800, expiration = 0x200000, exception = 0x1000000;
inline constexpr std::int32_t discard_msg = 0x8000000;
}  // namespace report_options

namespace msg_flags {
inline constexpr std::int32_t segmentation_allowed = 0x1, segment = 0x2, last_segment = 0x4;
inline constexpr std::int32_t in_group = 0x8, last_in_group = 0x10;
}  // namespace msg_flags

namespace appl_types {
inline constexpr std::int32_t unix_program = 6, queue_manager = 7, broker = 26;
}

inline constexpr std::int32_t unlimited = -1;  // As an Expiry or a WaitInterval.
inline constexpr std::int32_t priority_as_queue = -1;
inline constexpr std::int32_t persistence_as_queue = 2;

// What version 2 adds to the MQMD, and what an MQMDE carries.
struct Grouping {
  Id group_id{};
  std::int32_t msg_seq_number = 1;
  std::int32_t offset = 0;
  std::int32_t msg_flags = 0;
  std::int32_t original_length = -1;

  friend bool operator==(const Grouping&, const Grouping&) = default;

  static void fields(auto& self, auto& io) {
    io.bytes("GroupId", self.group_id);
    io.integer("MsgSeqNumber", self.msg_seq_number);
    io.integer("Offset", self.offset);
    io.integer("MsgFlags", self.msg_flags);
    io.integer("OriginalLength", self.original_length);
  }
};

struct IdentityContext {
  std::string user_identifier;
  ByteArray<32> accounting_token{};
  std::string appl_identity_data;

  friend bool operator==(const IdentityContext&, const IdentityContext&) = default;
};

// Who put a message and when. The MQDLH has these fields too.
struct PutContext {
  std::int32_t appl_type = 0;
  std::string appl_name, date, time;

  friend bool operator==(const PutContext&, const PutContext&) = default;

  static void fields(auto& self, auto& io) {
    io.integer("PutApplType", self.appl_type);
    io.text("PutApplName", self.appl_name, 28);
    io.text("PutDate", self.date, 8);
    io.text("PutTime", self.time, 8);
  }
};

struct Md {
  static constexpr std::string_view name = "MQMD";
  static constexpr Reason reason = Reason::md_error;
  static constexpr std::size_t version1_size = 324, version2_size = 364;

  std::int32_t version = 2;
  std::int32_t report = 0;
  std::int32_t msg_type = msg_types::datagram;
  std::int32_t expiry = unlimited;  // In tenths of a second.
  std::int32_t feedback = 0;
  Label next;
  std::int32_t priority = priority_as_queue;
  std::int32_t persistence = persistence_as_queue;
  Id msg_id{}, correl_id{};
  std::int32_t backout_count = 0;
  std::string reply_to_q, reply_to_q_mgr;
  IdentityContext identity;
  PutContext put;
  std::string appl_origin_data;
  Grouping grouping;

  friend bool operator==(const Md&, const Md&) = default;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("MD  ");
    io.version(self.version, 1, 2);
    version1_fields(self, io);
    if (self.version >= 2) Grouping::fields(self.grouping, io);
  }

  static void version1_fields(auto& self, auto& io) {
    io.integer("Report", self.report);
    io.integer("MsgType", self.msg_type);
    io.integer("Expiry", self.expiry);
    io.integer("Feedback", self.feedback);
    Label::fields(self.next, io);
    io.integer("Priority", self.priority);
    io.integer("Persistence", self.persistence);
    io.bytes("MsgId", self.msg_id);
    io.bytes("CorrelId", self.correl_id);
    io.integer("BackoutCount", self.backout_count);
    io.text("ReplyToQ", self.reply_to_q, 48);
    io.text("ReplyToQMgr", self.reply_to_q_mgr, 48);
    io.text("UserIdentifier", self.identity.user_identifier, 12);
    io.bytes("AccountingToken", self.identity.accounting_token);
    io.text("ApplIdentityData", self.identity.appl_identity_data, 32);
    PutContext::fields(self.put, io);
    io.text("ApplOriginData", self.appl_origin_data, 4);
  }
};

}  // namespace psgate::codec
