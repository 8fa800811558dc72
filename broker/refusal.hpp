#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <tl/expected.hpp>

namespace psgate::broker {

// The MQRC and MQRCCF codes that the broker gives.
enum class Reason : std::int32_t {
  alias_base_q_type_error = 2001,
  dynamic_q_name_error = 2011,
  expiry_error = 2013,
  get_inhibited = 2016,
  syncpoint_limit_reached = 2024,
  msg_too_big_for_q = 2030,
  msg_too_big_for_q_mgr = 2031,
  no_msg_available = 2033,
  no_msg_under_cursor = 2034,
  not_authorized = 2035,
  not_open_for_browse = 2036,
  not_open_for_input = 2037,
  not_open_for_output = 2039,
  object_in_use = 2042,
  option_not_valid_for_type = 2045,
  options_error = 2046,
  persistence_error = 2047,
  persistent_not_allowed = 2048,
  priority_error = 2050,
  put_inhibited = 2051,
  q_deleted = 2052,
  q_full = 2053,
  q_not_empty = 2055,
  q_space_not_available = 2056,
  q_type_error = 2057,
  unknown_alias_base_q = 2082,
  unknown_object_name = 2085,
  unknown_remote_q_mgr = 2087,
  xmit_q_usage_error = 2092,
  object_already_exists = 2100,
  object_damaged = 2101,
  resource_problem = 2102,
  q_mgr_quiescing = 2161,
  q_mgr_stopping = 2162,
  remote_q_name_error = 2184,
  unknown_xmit_q = 2196,
  no_msg_locked = 2209,
  call_in_progress = 2219,
  match_options_error = 2247,
  msg_seq_number_error = 2250,
  offset_error = 2251,
  topic_string_error = 2425,
  no_subscription = 2428,
  subscription_in_use = 2429,
  sub_already_exists = 2432,
  identity_mismatch = 2434,
  alter_sub_error = 2435,
  durability_not_allowed = 2436,
  no_retained_msg = 2437,
  selector_syntax_error = 2459,
  properties_too_big = 2478,
  put_not_retained = 2479,
  publication_failure = 2502,
  sub_inhibited = 2503,
  durability_not_alterable = 2509,
  topic_not_alterable = 2510,
  sublevel_not_alterable = 2512,
  duplicate_group_sub = 2514,
  grouping_not_alterable = 2515,
  invalid_destination = 2522,
  invalid_subscription = 2523,
  selector_not_alterable = 2524,
  pubsub_inhibited = 2531,
  dest_class_not_alterable = 2533,
  selection_not_available = 2551,
  object_name_restricted = 3208,
  attr_value_fixed = 3213,
  topicstr_already_exists = 3300,
  object_wrong_type = 4002,
  attr_value_error = 4005,
  object_name_error = 4008,
};

struct Refusal {
  Reason reason;
  std::string detail;  // May hold a user's text, so it is not yet safe for a log.
};

template <class T>
using Result = tl::expected<T, Refusal>;
using Status = Result<void>;

template <class... Args>
[[nodiscard]] tl::unexpected<Refusal> refuse(Reason reason, fmt::format_string<Args...> detail, Args&&... args) {
  return tl::make_unexpected(Refusal{reason, fmt::format(detail, std::forward<Args>(args)...)});
}

// Passes a failure on as that of another type.
template <class T>
[[nodiscard]] tl::unexpected<Refusal> refused(const Result<T>& failure) {
  return tl::make_unexpected(failure.error());
}

}  // namespace psgate::broker

// Returns a refusal to the caller.
#define PSGATE_REQUIRE(expression)                                               \
  do {                                                                           \
    if (const auto required = (expression); !required) return refused(required); \
  } while (false)
