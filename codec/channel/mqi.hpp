// The MQI's option structures as they travel on a channel, where a pointer takes four bytes.
#pragma once

#include "codec/channel/list_records.hpp"
#include "codec/channel/var_string.hpp"

namespace psgate::codec::channel {

namespace object_types {
inline constexpr std::int32_t queue = 1, namelist = 2, process = 3, queue_manager = 5, topic = 8;
}

namespace open_options {
inline constexpr std::int32_t input_as_q_def = 0x1, input_shared = 0x2, input_exclusive = 0x4, browse = 0x8;
inline constexpr std::int32_t output = 0x10, inquire = 0x20, set = 0x40, save_all_context = 0x80;
inline constexpr std::int32_t bind_on_open = 0x4000, bind_not_fixed = 0x8000, resolve_names = 0x10000;
inline constexpr std::int32_t no_read_ahead = 0x80000, read_ahead = 0x100000, bind_on_group = 0x400000;
inline constexpr std::int32_t co_op = 0x20000, no_multicast = 0x200000;
inline constexpr std::int32_t any_input = input_as_q_def | input_shared | input_exclusive;
}  // namespace open_options

// The same bits in the options of MQOPEN and of MQPUT; fail_if_quiescing in those of MQGET too.
namespace common_options {
inline constexpr std::int32_t pass_identity_context = 0x100, pass_all_context = 0x200;
inline constexpr std::int32_t set_identity_context = 0x400, set_all_context = 0x800;
inline constexpr std::int32_t alternate_user_authority = 0x1000, fail_if_quiescing = 0x2000, resolve_local_q = 0x40000;
inline constexpr std::int32_t any_context =
    pass_identity_context | pass_all_context | set_identity_context | set_all_context;
}  // namespace common_options

namespace close_options {
inline constexpr std::int32_t delete_if_empty = 0x1, delete_purge = 0x2, keep_sub = 0x4, remove_sub = 0x8,
                              quiesce = 0x20;
}

namespace put_options {
inline constexpr std::int32_t syncpoint = 0x2, no_syncpoint = 0x4, default_context = 0x20, new_msg_id = 0x40;
inline constexpr std::int32_t new_correl_id = 0x80, no_context = 0x4000, logical_order = 0x8000;
inline constexpr std::int32_t async_response = 0x10000, sync_response = 0x20000, warn_if_no_subs_matched = 0x80000;
inline constexpr std::int32_t retain = 0x200000, scope_q_mgr = 0x4000000, suppress_reply_to = 0x8000000;
inline constexpr std::int32_t not_own_subs = 0x10000000, md_for_output_only = 0x800000;
}  // namespace put_options

namespace get_options {
inline constexpr std::int32_t wait = 0x1, syncpoint = 0x2, no_syncpoint = 0x4, browse_first = 0x10, browse_next = 0x20;
inline constexpr std::int32_t accept_truncated_msg = 0x40, msg_under_cursor = 0x100, lock = 0x200, unlock = 0x400;
inline constexpr std::int32_t browse_msg_under_cursor = 0x800, syncpoint_if_persistent = 0x1000, convert = 0x4000;
inline constexpr std::int32_t logical_order = 0x8000, complete_msg = 0x10000, all_msgs_available = 0x20000;
inline constexpr std::int32_t all_segments_available = 0x40000, properties_force_rfh2 = 0x2000000;
inline constexpr std::int32_t no_properties = 0x4000000, properties_in_handle = 0x8000000;
inline constexpr std::int32_t properties_compatibility = 0x10000000;
inline constexpr std::int32_t mark_browse_handle = 0x100000, mark_browse_co_op = 0x200000;
inline constexpr std::int32_t unmark_browse_co_op = 0x400000, unmark_browse_handle = 0x800000;
inline constexpr std::int32_t unmarked_browse_msg = 0x1000000, mark_skip_backout = 0x80;
}  // namespace get_options

namespace match_options {
inline constexpr std::int32_t msg_id = 0x1, correl_id = 0x2, group_id = 0x4, msg_seq_number = 0x8, offset = 0x10;
inline constexpr std::int32_t msg_token = 0x20;
}  // namespace match_options

struct Od {
  static constexpr std::string_view name = "MQOD";
  static constexpr Reason reason = Reason::od_error;

  std::int32_t version = 1;
  std::int32_t object_type = object_types::queue;
  std::string object_name, object_q_mgr_name, dynamic_q_name = "AMQ.*", alternate_user_id;
  std::int32_t recs_present = 0;
  DestinationCounts destinations;
  ByteArray<40> alternate_security_id{};
  std::string resolved_q_name, resolved_q_mgr_name;
  VarString object_string, selection_string, res_object_string;
  std::int32_t resolved_type = 0;
  std::vector<ObjectRecord> objects;
  std::vector<ResponseRecord> responses;

  static void fields(auto& self, auto& io) {
    StringArea strings(io);
    RecordArea list(io);
    io.eye_catcher("OD  ");
    io.version(self.version, 1, 4);
    io.integer("ObjectType", self.object_type);
    io.text("ObjectName", self.object_name, 48);
    io.text("ObjectQMgrName", self.object_q_mgr_name, 48);
    io.text("DynamicQName", self.dynamic_q_name, 48);
    io.text("AlternateUserId", self.alternate_user_id, 12);
    if (self.version < 2) return;
    io.integer("RecsPresent", self.recs_present);
    DestinationCounts::fields(self.destinations, io);
    const auto objects_at = list.offset("ObjectRecOffset");
    const auto responses_at = list.offset("ResponseRecOffset");
    io.reserved(8);
    if (self.version >= 3) {
      io.bytes("AlternateSecurityId", self.alternate_security_id);
      io.text("ResolvedQName", self.resolved_q_name, 48);
      io.text("ResolvedQMgrName", self.resolved_q_mgr_name, 48);
    }
    if (self.version >= 4) {
      strings.field("ObjectString", self.object_string, Reason::object_string_error);
      strings.field("SelectionString", self.selection_string, Reason::selection_string_error);
      strings.field("ResObjectString", self.res_object_string, Reason::res_object_string_error);
      io.integer("ResolvedType", self.resolved_type);
    }
    list.records(objects_at, self.objects, self.recs_present);
    list.records(responses_at, self.responses, self.recs_present);
    strings.finish();
  }
};

// What a V7 client needs to know of an open object, to settle the options that say "as the object's definition".
struct ObjectDefaults {
  static constexpr std::int32_t none = -1;

  std::int32_t persistence = none, put_response = none, read_ahead = none, property_control = none;

  static void fields(auto& self, auto& io) {
    io.integer("DefPersistence", self.persistence);
    io.integer("DefPutResponseType", self.put_response);
    io.integer("DefReadAhead", self.read_ahead);
    io.integer("PropertyControl", self.property_control);
  }
};

struct Fopa {
  static constexpr std::string_view name = "FOPA";
  static constexpr Reason reason = Reason::connection_broken;

  ObjectDefaults defaults;

  static void fields(auto& self, auto& io) {
    std::int32_t version = 1;
    io.eye_catcher("FOPA");
    io.version(version, 1, 1);
    io.struc_length(28);
    ObjectDefaults::fields(self.defaults, io);
  }
};

// How the puts that asked for no reply have fared.
struct Sts {
  static constexpr std::string_view name = "MQSTS";
  static constexpr Reason reason = Reason::sts_error;

  std::int32_t version = 1;
  Completion completion = Completion::ok;
  Reason reason_code = Reason::none;
  std::int32_t successes = 0, warnings = 0, failures = 0;
  std::int32_t object_type = object_types::queue;
  std::string object_name, object_q_mgr_name, resolved_object_name, resolved_q_mgr_name;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("STAT");
    io.version(self.version, 1, 1);
    io.integer("CompCode", self.completion);
    io.integer("Reason", self.reason_code);
    io.integer("PutSuccessCount", self.successes);
    io.integer("PutWarningCount", self.warnings);
    io.integer("PutFailureCount", self.failures);
    io.integer("ObjectType", self.object_type);
    io.text("ObjectName", self.object_name, 48);
    io.text("ObjectQMgrName", self.object_q_mgr_name, 48);
    io.text("ResolvedObjectName", self.resolved_object_name, 48);
    io.text("ResolvedQMgrName", self.resolved_q_mgr_name, 48);
  }
};

struct Pmo {
  static constexpr std::string_view name = "MQPMO";
  static constexpr Reason reason = Reason::pmo_error;

  std::int32_t version = 1;
  std::int32_t options = 0, timeout = -1, context = 0;
  DestinationCounts destinations;
  std::string resolved_q_name, resolved_q_mgr_name;
  std::int32_t recs_present = 0, put_record_fields = 0;
  std::int64_t original_msg_handle = 0, new_msg_handle = 0;  // Only the client knows what they hold.
  std::int32_t action = 0, pub_level = 9;
  std::vector<PutRecord> put_records;
  std::vector<ResponseRecord> responses;

  static void fields(auto& self, auto& io) {
    RecordArea list(io);
    io.eye_catcher("PMO ");
    io.version(self.version, 1, 3);
    io.integer("Options", self.options);
    io.integer("Timeout", self.timeout);
    io.integer("Context", self.context);
    DestinationCounts::fields(self.destinations, io);
    io.text("ResolvedQName", self.resolved_q_name, 48);
    io.text("ResolvedQMgrName", self.resolved_q_mgr_name, 48);
    if (self.version < 2) return;
    io.integer("RecsPresent", self.recs_present);
    io.integer("PutMsgRecFields", self.put_record_fields);
    const auto put_records_at = list.offset("PutMsgRecOffset");
    const auto responses_at = list.offset("ResponseRecOffset");
    io.reserved(8);
    if (self.version >= 3) {
      io.integer("OriginalMsgHandle", self.original_msg_handle);
      io.integer("NewMsgHandle", self.new_msg_handle);
      io.integer("Action", self.action);
      io.integer("PubLevel", self.pub_level);
    }
    list.records(put_records_at, self.put_records, self.recs_present, self.put_record_fields);
    list.records(responses_at, self.responses, self.recs_present);
  }
};

struct Gmo {
  static constexpr std::string_view name = "MQGMO";
  static constexpr Reason reason = Reason::gmo_error;

  std::int32_t version = 1;
  std::int32_t options = 0, wait_interval_ms = 0;
  std::string resolved_q_name;
  std::int32_t match_options = match_options::msg_id | match_options::correl_id;
  std::string group_status, segment_status, segmentation;
  ByteArray<16> msg_token{};
  std::int32_t returned_length = -1;
  std::int64_t msg_handle = 0;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("GMO ");
    io.version(self.version, 1, 4);
    io.integer("Options", self.options);
    io.integer("WaitInterval", self.wait_interval_ms);
    io.reserved(8);  // Signals, which are for z/OS.
    io.text("ResolvedQName", self.resolved_q_name, 48);
    if (self.version < 2) return;
    io.integer("MatchOptions", self.match_options);
    io.text("GroupStatus", self.group_status, 1);
    io.text("SegmentStatus", self.segment_status, 1);
    io.text("Segmentation", self.segmentation, 1);
    io.reserved(1);
    if (self.version < 3) return;
    io.bytes("MsgToken", self.msg_token);
    io.integer("ReturnedLength", self.returned_length);
    if (self.version < 4) return;
    io.reserved(4);
    io.integer("MsgHandle", self.msg_handle);
  }
};

}  // namespace psgate::codec::channel
