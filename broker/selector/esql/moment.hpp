// ESQL's DATE, TIME and TIMESTAMP. All are in UTC.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace psgate::broker::esql {

struct Moment {
  enum class Kind { date, time, timestamp };

  // As ESQL or XML Schema writes one, or as the digits of the MQMD's PutDate or PutTime.
  [[nodiscard]] static std::optional<Moment> parse(std::string_view text, Kind kind);
  // Nothing between a date and a time.
  [[nodiscard]] std::optional<Moment> as(Kind other) const;
  [[nodiscard]] std::string to_string() const;

  Kind kind;
  std::chrono::microseconds since_epoch;  // For a time, since midnight.
};

}  // namespace psgate::broker::esql
