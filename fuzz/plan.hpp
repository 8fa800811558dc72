// The input of the `gateway` target. A byte from 0x80 up is a setting or an action, and a lower byte after a setting
// picks its value from a pool. Settings count for the next action only. The corpus depends on the order of all of
// these.
#pragma once

#include <span>
#include <vector>

#include "codec/text.hpp"

namespace psgate::fuzz {

enum class Action : std::uint8_t {
  open,
  close,
  put,
  put1,
  put_deferred,
  settle_deferred,
  get,
  commit,
  back_out,
  publish,
  subscribe,
  request_publications,
  command,
  mqsc,
  disconnect,
  drop,
  advance,
  witness,  // Puts a persistent message that nothing removes.
  stop_disk,
  crash,
  restart,
};

enum class Name : std::uint8_t {
  queue,
  q_mgr,
  reply_queue,
  topic,
  subscription,
  selector,
  body,
  statement,
  attribute,  // Each one given goes after the statement.
};

enum class Number : std::uint8_t {
  client,
  handle,  // Counted back from the client's latest. With 0, a call opens what it needs.
  amount,
  id,
  priority,
  persistence,
  expiry,
  msg_type,
  ccsid,
  sequence,
  offset,
  header,
  dialect,
  verb,
  // Options, of which each one given counts.
  report,
  msg_flags,
  open_option,
  close_option,
  put_option,
  get_option,
  sub_option,
  reg_option,
  pub_option,
};

// The values of Number::header. With an MQXQH or an MQMDE, the odd values are in that and not in the MQMD.
enum class Wrapping : std::int32_t { none, xqh, mde, dlh, rfh2 };

// As a queue, it stands for the last dynamic or managed one that a call has named.
inline constexpr std::string_view last_dynamic_queue = "(dynamic)";

// The first value of each is the default.
[[nodiscard]] std::span<const std::string_view> pool_of(Name setting);
[[nodiscard]] std::span<const std::int32_t> pool_of(Number setting);

struct Move {
  Action action{};
  std::vector<std::pair<Name, std::string_view>> names;
  std::vector<std::pair<Number, std::int32_t>> numbers;

  [[nodiscard]] std::string operator[](Name setting) const;
  [[nodiscard]] std::int32_t operator[](Number setting) const;
  [[nodiscard]] std::vector<std::string> all(Name setting) const;
  [[nodiscard]] std::int32_t options(Number setting) const;
};

[[nodiscard]] std::vector<Move> read_plan(codec::ByteView input);
// Throws if a value is not in its pool.
[[nodiscard]] codec::Bytes write_plan(const std::vector<Move>& plan);

}  // namespace psgate::fuzz
