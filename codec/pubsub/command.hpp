// The one model of a queued publish/subscribe command, whichever dialect it was written in.
#pragma once

#include <variant>
#include <vector>

#include "codec/name_value.hpp"

namespace psgate::codec {

enum class Dialect { rfh1, rfh2, pcf };

// The values are the MQCMD numbers.
enum class Verb : std::int32_t { delete_pub = 60, dereg_pub, dereg_sub, publish, reg_pub, reg_sub, req_update };

// How a pattern is spelt: with `*`, `?` and the escape `%`, or with `#` and `+` as whole levels.
enum class Wildcards { characters, levels };

namespace reg_options {
inline constexpr std::int32_t correl_as_id = 0x1, anonymous = 0x2, local = 0x4, direct_requests = 0x8;
inline constexpr std::int32_t new_pubs_only = 0x10, pub_on_request_only = 0x20, dereg_all = 0x40;
inline constexpr std::int32_t include_stream_name = 0x80, inform_if_retained = 0x100, duplicates_ok = 0x200;
inline constexpr std::int32_t non_persistent = 0x400, persistent = 0x800;
inline constexpr std::int32_t persistent_as_publish = 0x1000, persistent_as_queue = 0x2000;
inline constexpr std::int32_t add_name = 0x4000, no_alter = 0x8000, full_response = 0x10000;
inline constexpr std::int32_t join_shared = 0x20000, join_exclusive = 0x40000, leave_only = 0x80000;
inline constexpr std::int32_t variable_user_id = 0x100000, locked = 0x200000;

inline constexpr std::int32_t any_persistence =
    non_persistent | persistent | persistent_as_publish | persistent_as_queue;
inline constexpr std::int32_t any_join = join_shared | join_exclusive;
}  // namespace reg_options

namespace pub_options {
inline constexpr std::int32_t correl_as_id = 0x1, retain = 0x2, other_subscribers_only = 0x4, no_registration = 0x8;
inline constexpr std::int32_t is_retained = 0x10;
}  // namespace pub_options

namespace del_options {
inline constexpr std::int32_t local = 0x4;
}

using Value = std::variant<std::string, std::int32_t>;

struct Command {
  Verb verb = Verb::publish;
  // Plain, unescaped topics on Publish and RegPub; otherwise patterns, spelt as `wildcards` says.
  std::vector<std::string> topics;
  Wildcards wildcards = Wildcards::levels;
  std::int32_t reg_options = 0, pub_options = 0, del_options = 0;
  std::optional<std::string> stream, q_mgr_name, q_name;
  std::optional<std::string> sub_name, sub_user_data, sub_point, filter;
  std::vector<std::string> sub_identities;  // A command has at most one; a full response lists all.
  std::optional<std::string> pub_time;
  std::optional<std::int32_t> seq_num;
  std::vector<Value> data;                        // StringData and IntData, interleaved as they came.
  std::optional<std::string> correl_id, user_id;  // In full responses only.
  std::vector<NameValue> user_pairs;              // The application's own pairs in an RFH1.
  std::vector<NameValue> extensions;              // What a publisher adds to <psc>, such as JMS's connection id.

  [[nodiscard]] bool has(std::int32_t reg_option) const { return (reg_options & reg_option) != 0; }
  [[nodiscard]] bool takes_patterns() const { return verb != Verb::publish && verb != Verb::reg_pub; }
  friend bool operator==(const Command&, const Command&) = default;
};

// Names one of a command's parameters: a row of the table in parameters.cpp.
enum class Param {
  reg_options,
  pub_options,
  del_options,
  stream,
  topic,
  sub_point,
  filter,
  q_mgr_name,
  q_name,
  sub_name,
  sub_identity,
  sub_user_data,
  correl_id,
  user_id,
  pub_time,
  seq_num,
  string_data,
  int_data,
};

// Why a command failed or drew a warning, with the extra fields that its response carries.
struct Problem {
  Problem(Error cause = {}) : error(std::move(cause)) {}  // Implicit, so that any Error can be passed up as one.

  Error error;
  std::optional<Param> parameter;       // The one at fault,
  std::optional<Value> unknown_name;    // or the name or PCF id of one that does not exist,
  std::optional<Value> value;           // and its bad value.
  std::optional<std::size_t> position;  // MQPSErrorPos: in the NameValueString.
  std::optional<Reason> underlying;     // MQPSErrorId: why a queue would not open.
  std::optional<std::string> user_id;   // Whose registration is in the way.
};

template <class T>
using Checked = tl::expected<T, Problem>;

[[nodiscard]] tl::unexpected<Problem> fail_on(Param parameter, std::optional<Value> value, Reason reason,
                                              std::string detail);

// The rules that a command to a broker must keep, in any dialect. What a broker sends to subscribers need not.
[[nodiscard]] Checked<void> check_rules(const Command& command);

// Between a plain topic and its spelling with `%` escapes.
[[nodiscard]] std::string escape_topic(std::string_view topic);
[[nodiscard]] Checked<std::string> unescape_topic(std::string_view spelling);

}  // namespace psgate::codec
