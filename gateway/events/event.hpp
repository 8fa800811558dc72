// One event message, before it is sent.
#pragma once

#include "codec/md.hpp"
#include "codec/pcf.hpp"

namespace psgate::gateway::events {

// Each has its own queue. The values are those of MQCFH.Command.
enum class Category { configuration = 43, q_mgr = 44, performance = 45, channel = 46, command = 99 };

// MQ's MQRQ constants, which say more than the reason does.
enum class Qualifier {
  conn_not_authorized = 1,
  open_not_authorized = 2,
  close_not_authorized = 3,
  cmd_not_authorized = 4,
  q_mgr_quiescing = 6,
  channel_stopped_ok = 7,
  channel_stopped_error = 8,
  channel_stopped_retry = 9,
  channel_stopped_disabled = 10,
  ssl_handshake_error = 13,
  ssl_cipher_spec_error = 14,
  ssl_client_auth_error = 15,
  ssl_peer_name_error = 16,
  sub_not_authorized = 17,
  channel_blocked_address = 21,
  channel_blocked_userid = 22,
  channel_blocked_noaccess = 23,
  max_channels = 25,
  svrconn_inst_limit = 26,
  client_inst_limit = 27,
  csp_not_authorized = 29,
};

// The widths to which MQ pads.
namespace widths {
inline constexpr std::size_t user = 12, channel = 20, appl_name = 28, name = 48, connection = 264;
}

struct Parameters {
  Parameters& add(std::int32_t id, std::int64_t number);
  Parameters& add(Qualifier qualifier);
  // Text that is longer than its width, as a user's name may be, is kept whole.
  Parameters& add(std::int32_t id, std::string_view text, std::size_t width = widths::name);
  Parameters& add_if_known(std::int32_t id, std::string_view text, std::size_t width = widths::name);

  std::vector<codec::PcfParameter> all;
};

struct Event : Parameters {
  // The two halves of a change.
  enum class Part { whole, before, after };

  Event(Category category, codec::Reason reason) : category(category), reason(reason) {}

  [[nodiscard]] codec::Pcf as_pcf() &&;

  Category category;
  codec::Reason reason;
  Part part = Part::whole;
  codec::Id correl_id{};
};

// An application, and how it came in.
struct Client {
  std::string user, appl_name;
  std::int32_t appl_type = 0;
  std::string channel, address;
};

}  // namespace psgate::gateway::events
