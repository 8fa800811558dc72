// MQSUB and MQSUBRQ.
#pragma once

#include "codec/channel/calls.hpp"

namespace psgate::codec::channel {

namespace sub_options {
inline constexpr std::int32_t alter = 0x1, create = 0x2, resume = 0x4, durable = 0x8, group_sub = 0x10, managed = 0x20;
inline constexpr std::int32_t set_identity_context = 0x40, no_multicast = 0x80, fixed_userid = 0x100;
inline constexpr std::int32_t any_userid = 0x200, publications_on_request = 0x800, new_publications_only = 0x1000;
inline constexpr std::int32_t alternate_user_authority = 0x40000, wildcard_char = 0x100000, wildcard_topic = 0x200000;
inline constexpr std::int32_t set_correl_id = 0x400000, scope_q_mgr = 0x4000000;
inline constexpr std::int32_t no_read_ahead = 0x8000000, read_ahead = 0x10000000;
}  // namespace sub_options

struct Sd {
  static constexpr std::string_view name = "MQSD";
  static constexpr Reason reason = Reason::sd_error;
  static constexpr std::int32_t priority_as_published = -3;

  std::int32_t version = 1, options = 0;
  std::string object_name, alternate_user_id;
  ByteArray<40> alternate_security_id{};
  std::int32_t sub_expiry = unlimited;
  VarString object_string, sub_name, sub_user_data;
  Id sub_correl_id{};
  std::int32_t pub_priority = priority_as_published;
  ByteArray<32> pub_accounting_token{};
  std::string pub_appl_identity_data;
  VarString selection_string;
  std::int32_t sub_level = 1;
  VarString res_object_string;

  static void fields(auto& self, auto& io) {
    StringArea strings(io);
    io.eye_catcher("SD  ");
    io.version(self.version, 1, 1);
    io.integer("Options", self.options);
    io.text("ObjectName", self.object_name, 48);
    io.text("AlternateUserId", self.alternate_user_id, 12);
    io.bytes("AlternateSecurityId", self.alternate_security_id);
    io.integer("SubExpiry", self.sub_expiry);
    strings.field("ObjectString", self.object_string, Reason::object_string_error);
    strings.field("SubName", self.sub_name, Reason::sd_sub_name_error);
    strings.field("SubUserData", self.sub_user_data, Reason::sub_user_data_error);
    io.bytes("SubCorrelId", self.sub_correl_id);
    io.integer("PubPriority", self.pub_priority);
    io.bytes("PubAccountingToken", self.pub_accounting_token);
    io.text("PubApplIdentityData", self.pub_appl_identity_data, 32);
    strings.field("SelectionString", self.selection_string, Reason::selection_string_error);
    io.integer("SubLevel", self.sub_level);
    strings.field("ResObjectString", self.res_object_string, Reason::res_object_string_error);
    strings.finish();
  }
};

// The handle in the call's header is the queue's, both ways.
struct SubscribeCall : Call<SegmentType::subscribe> {
  Handle subscription = -1;
  Sd sd;

  static void fields(auto& self, auto& io) {
    io.integer("Hsub", self.subscription);
    io.reserved(4);
    io.structure(self.sd);
  }
};

struct Sro {
  static constexpr std::string_view name = "MQSRO";
  static constexpr Reason reason = Reason::sro_error;

  std::int32_t version = 1, options = 0, num_pubs = 0;

  static void fields(auto& self, auto& io) {
    io.eye_catcher("SRO ");
    io.version(self.version, 1, 1);
    io.integer("Options", self.options);
    io.integer("NumPubs", self.num_pubs);
  }
};

struct SubRequestCall : Call<SegmentType::sub_request> {
  static constexpr std::int32_t send_publications = 1;

  std::int32_t action = send_publications;
  Sro sro;

  static void fields(auto& self, auto& io) {
    io.integer("Action", self.action);
    io.structure(self.sro);
  }
};

}  // namespace psgate::codec::channel
