// The headers that can stand between an MQMD and a body. `next` describes what follows a header, never the header.
#pragma once

#include "codec/md.hpp"

namespace psgate::codec {

// The fields that most headers start with.
struct CommonHeader {
  std::int32_t version = 1;
  Label next;
  std::int32_t flags = 0;

  static void prefix(auto& self, auto& io, std::string_view id, std::int32_t lowest_version,
                     std::int32_t highest_version, std::size_t fixed_size) {
    io.eye_catcher(id);
    io.version(self.version, lowest_version, highest_version);
    io.struc_length(fixed_size);
    Label::fields(self.next, io);
    io.integer("Flags", self.flags);
  }
};

// See rfh.hpp for what the two rules and formatting headers hold.
struct Rfh : CommonHeader {
  static constexpr std::string_view name = "MQRFH", format = formats::rfh;
  static constexpr Reason reason = Reason::rfh_error;
  static constexpr std::size_t fixed_size = 32;

  Bytes name_value_string;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "RFH ", 1, 1, fixed_size);
    io.tail("NameValueString", self.name_value_string);
  }
};

struct Rfh2 : CommonHeader {
  static constexpr std::string_view name = "MQRFH2", format = formats::rfh2;
  static constexpr Reason reason = Reason::rfh_error;
  static constexpr std::size_t fixed_size = 36;

  Rfh2() : CommonHeader{2} {}
  std::int32_t name_value_ccsid = ccsids::utf8;
  Bytes name_value_data;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "RFH ", 2, 2, fixed_size);
    io.integer("NameValueCCSID", self.name_value_ccsid);
    io.tail("NameValueData", self.name_value_data);
  }
};

struct Dlh {
  static constexpr std::string_view name = "MQDLH", format = "MQDEAD";
  static constexpr Reason reason = Reason::dlh_error;

  std::int32_t version = 1;
  Reason cause = Reason::none;  // May be a feedback code.
  std::string dest_q_name, dest_q_mgr_name;
  Label next;
  PutContext put;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("DLH ");
    io.version(self.version, 1, 1);
    io.integer("Reason", self.cause);
    io.text("DestQName", self.dest_q_name, 48);
    io.text("DestQMgrName", self.dest_q_mgr_name, 48);
    Label::fields(self.next, io);
    PutContext::fields(self.put, io);
  }
};

struct Xqh {
  static constexpr std::string_view name = "MQXQH", format = "MQXMIT";
  static constexpr Reason reason = Reason::xqh_error;

  std::int32_t version = 1;
  std::string remote_q_name, remote_q_mgr_name;
  Md md{.version = 1};  // Describes what follows.

  static void fields(auto& self, auto& io) {
    io.eye_catcher("XQH ");
    io.version(self.version, 1, 1);
    io.text("RemoteQName", self.remote_q_name, 48);
    io.text("RemoteQMgrName", self.remote_q_mgr_name, 48);
    std::int32_t md_version = 1;  // Whatever `md` says: there is no room for more.
    io.eye_catcher("MD  ");
    io.version(md_version, 1, 1);
    Md::version1_fields(self.md, io);
  }
};

struct Mde : CommonHeader {
  static constexpr std::string_view name = "MQMDE", format = "MQHMDE";
  static constexpr Reason reason = Reason::mde_error;

  Mde() : CommonHeader{2} {}
  Grouping grouping;
  Bytes excess;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "MDE ", 2, 2, 72);
    Grouping::fields(self.grouping, io);
    io.tail("Excess", self.excess);
  }
};

struct Eph : CommonHeader {
  static constexpr std::string_view name = "MQEPH", format = "MQHEPCF";
  static constexpr Reason reason = Reason::eph_error;
  static constexpr std::size_t pcf_offset = 32;

  Bytes pcf;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "EPH ", 1, 1, 68);
    io.tail("PCFHeader", self.pcf);
  }
};

struct Cih : CommonHeader {
  static constexpr std::string_view name = "MQCIH", format = "MQCICS";
  static constexpr Reason reason = Reason::header_error;

  std::int32_t return_code = 0, comp_code = 0, reason_code = 0, uow_control = 0, get_wait_interval = 0, link_type = 0;
  std::int32_t output_data_length = 0, facility_keep_time = 0, ads_descriptor = 0, conversational_task = 0;
  std::int32_t task_end_status = 0;
  ByteArray<8> facility{};
  std::string function, abend_code, authenticator, reserved1, reply_to_format, remote_sys_id, remote_trans_id;
  std::string transaction_id, facility_like, attention_id, start_code, cancel_code, next_transaction_id;
  std::string reserved2, reserved3;
  std::int32_t cursor_position = 0, error_offset = 0, input_item = 0, reserved4 = 0;
  Bytes excess;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "CIH ", 1, 2, 164);
    io.integer("ReturnCode", self.return_code);
    io.integer("CompCode", self.comp_code);
    io.integer("Reason", self.reason_code);
    io.integer("UOWControl", self.uow_control);
    io.integer("GetWaitInterval", self.get_wait_interval);
    io.integer("LinkType", self.link_type);
    io.integer("OutputDataLength", self.output_data_length);
    io.integer("FacilityKeepTime", self.facility_keep_time);
    io.integer("ADSDescriptor", self.ads_descriptor);
    io.integer("ConversationalTask", self.conversational_task);
    io.integer("TaskEndStatus", self.task_end_status);
    io.bytes("Facility", self.facility);
    io.text("Function", self.function, 4);
    io.text("AbendCode", self.abend_code, 4);
    io.text("Authenticator", self.authenticator, 8);
    io.text("Reserved1", self.reserved1, 8);
    io.text("ReplyToFormat", self.reply_to_format, 8);
    io.text("RemoteSysId", self.remote_sys_id, 4);
    io.text("RemoteTransId", self.remote_trans_id, 4);
    io.text("TransactionId", self.transaction_id, 4);
    io.text("FacilityLike", self.facility_like, 4);
    io.text("AttentionId", self.attention_id, 4);
    io.text("StartCode", self.start_code, 4);
    io.text("CancelCode", self.cancel_code, 4);
    io.text("NextTransactionId", self.next_transaction_id, 4);
    io.text("Reserved2", self.reserved2, 8);
    io.text("Reserved3", self.reserved3, 8);
    if (self.version >= 2) {
      io.integer("CursorPosition", self.cursor_position);
      io.integer("ErrorOffset", self.error_offset);
      io.integer("InputItem", self.input_item);
      io.integer("Reserved4", self.reserved4);
    }
    io.tail("Excess", self.excess);
  }
};

struct Iih : CommonHeader {
  static constexpr std::string_view name = "MQIIH", format = "MQIMS";
  static constexpr Reason reason = Reason::iih_error;

  std::string lterm_override, mfs_map_name, reply_to_format, authenticator;
  ByteArray<16> tran_instance_id{};
  std::string tran_state, commit_mode, security_scope, reserved;
  Bytes excess;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "IIH ", 1, 1, 84);
    io.text("LTermOverride", self.lterm_override, 8);
    io.text("MFSMapName", self.mfs_map_name, 8);
    io.text("ReplyToFormat", self.reply_to_format, 8);
    io.text("Authenticator", self.authenticator, 8);
    io.bytes("TranInstanceId", self.tran_instance_id);
    io.text("TranState", self.tran_state, 1);
    io.text("CommitMode", self.commit_mode, 1);
    io.text("SecurityScope", self.security_scope, 1);
    io.text("Reserved", self.reserved, 1);
    io.tail("Excess", self.excess);
  }
};

struct Wih : CommonHeader {
  static constexpr std::string_view name = "MQWIH", format = "MQHWIH";
  static constexpr Reason reason = Reason::wih_error;

  std::string service_name, service_step;
  ByteArray<16> msg_token{};
  std::string reserved;
  Bytes excess;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "WIH ", 1, 1, 120);
    io.text("ServiceName", self.service_name, 32);
    io.text("ServiceStep", self.service_step, 8);
    io.bytes("MsgToken", self.msg_token);
    io.text("Reserved", self.reserved, 32);
    io.tail("Excess", self.excess);
  }
};

struct Rmh : CommonHeader {
  static constexpr std::string_view name = "MQRMH", format = "MQHREF";
  static constexpr Reason reason = Reason::rmh_error;
  static constexpr std::size_t fixed_size = 108;

  // Where one of the four strings lies, counted from the start of the header.
  struct Extent {
    std::int32_t length = 0, offset = 0;
  };

  std::string object_type;
  Id object_instance_id{};
  Extent src_env, src_name, dest_env, dest_name;
  std::int32_t data_logical_length = 0, data_logical_offset = 0, data_logical_offset2 = 0;
  Bytes strings;

  static void fields(auto& self, auto& io) {
    prefix(self, io, "RMH ", 1, 1, fixed_size);
    io.text("ObjectType", self.object_type, 8);
    io.bytes("ObjectInstanceId", self.object_instance_id);
    io.integer("SrcEnvLength", self.src_env.length);
    io.integer("SrcEnvOffset", self.src_env.offset);
    io.integer("SrcNameLength", self.src_name.length);
    io.integer("SrcNameOffset", self.src_name.offset);
    io.integer("DestEnvLength", self.dest_env.length);
    io.integer("DestEnvOffset", self.dest_env.offset);
    io.integer("DestNameLength", self.dest_name.length);
    io.integer("DestNameOffset", self.dest_name.offset);
    io.integer("DataLogicalLength", self.data_logical_length);
    io.integer("DataLogicalOffset", self.data_logical_offset);
    io.integer("DataLogicalOffset2", self.data_logical_offset2);
    io.tail("Strings", self.strings);
  }
};

// Any other format that starts with MQH: it can be stepped over, but not converted.
struct OtherHeader : CommonHeader {
  static constexpr std::string_view name = "Header";
  static constexpr Reason reason = Reason::header_error;

  std::string id;
  Bytes content;

  static void fields(auto& self, auto& io) {
    io.text("StrucId", self.id, 4);
    io.integer("Version", self.version);
    io.struc_length(32);
    Label::fields(self.next, io);
    io.integer("Flags", self.flags);
    io.tail("Content", self.content);
  }
};

// A trigger message: a body, since nothing can follow it.
struct Tm {
  static constexpr std::string_view name = "MQTM";
  static constexpr Reason reason = Reason::tm_error;

  std::int32_t version = 1;
  std::string q_name, process_name, trigger_data;
  std::int32_t appl_type = 0;
  std::string appl_id, env_data, user_data;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("TM  ");
    io.version(self.version, 1, 1);
    io.text("QName", self.q_name, 48);
    io.text("ProcessName", self.process_name, 48);
    io.text("TriggerData", self.trigger_data, 64);
    io.integer("ApplType", self.appl_type);
    io.text("ApplId", self.appl_id, 256);
    io.text("EnvData", self.env_data, 128);
    io.text("UserData", self.user_data, 128);
  }
};

}  // namespace psgate::codec
