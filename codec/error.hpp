#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <tl/expected.hpp>

#include "codec/reason.hpp"

namespace psgate::codec {

struct Error {
  Reason reason = Reason::unexpected_error;
  std::string detail;
  std::string field;                  // MQ's name for it, such as "MQRFH2.StrucLength".
  std::optional<std::size_t> offset;  // From the start of the message.
  bool truncated = false;             // The bytes ended early; with more of them the message might be sound.
  bool other_byte_order = false;      // The field would make sense with its bytes reversed.
};

template <class T>
using Result = tl::expected<T, Error>;
using Status = Result<void>;

template <class... Args>
[[nodiscard, gnu::cold]] tl::unexpected<Error> fail(Reason reason, fmt::format_string<Args...> detail, Args&&... args) {
  return tl::make_unexpected(Error{reason, fmt::format(detail, std::forward<Args>(args)...)});
}

// "MQRC_RFH_ERROR (2334)".
[[nodiscard]] std::string describe(Reason reason);
// One line that is safe for a log or a terminal: the reason, where, and why.
[[nodiscard]] std::string describe(const Error& error);

}  // namespace psgate::codec

// Returns the failure of a tl::expected to the caller.
#define PSGATE_CHECK(expression)                                                                       \
  do {                                                                                                 \
    if (auto checked = (expression); !checked) return tl::make_unexpected(std::move(checked).error()); \
  } while (false)

// The same, and otherwise gives the value to `target`, which may be a declaration.
#define PSGATE_TRY(target, expression) PSGATE_TRY_AS(PSGATE_JOIN(tried_, __COUNTER__), target, expression)
// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses.
#define PSGATE_TRY_AS(result, target, expression)                     \
  auto result = (expression);                                         \
  if (!result) return tl::make_unexpected(std::move(result).error()); \
  target = std::move(*result)
// NOLINTEND(bugprone-macro-parentheses)
#define PSGATE_JOIN(a, b) PSGATE_JOIN_EXPANDED(a, b)
#define PSGATE_JOIN_EXPANDED(a, b) a##b
