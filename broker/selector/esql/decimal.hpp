// ESQL's DECIMAL, in which 1.10 * 3 is exactly 3.3.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace psgate::broker::esql {

// Each operation gives nothing if its result does not fit.
class Decimal {
 public:
  static constexpr int precision = 34;
  enum class Rounding { half_even, down, up };

  explicit Decimal(std::int64_t integer) : digits_(integer) {}
  // Digits with an optional sign and point.
  [[nodiscard]] static std::optional<Decimal> parse(std::string_view text);

  [[nodiscard]] std::optional<Decimal> plus(Decimal other) const;
  [[nodiscard]] std::optional<Decimal> times(Decimal other) const;
  [[nodiscard]] std::optional<Decimal> over(Decimal divisor) const;
  [[nodiscard]] Decimal negated() const { return {-digits_, scale_}; }
  // To at most so many places after the point.
  [[nodiscard]] Decimal rounded(int places, Rounding rounding) const;

  [[nodiscard]] std::strong_ordering compare(Decimal other) const;
  [[nodiscard]] std::optional<std::int64_t> to_integer() const;
  [[nodiscard]] double to_double() const;
  [[nodiscard]] std::string to_string() const;

 private:
  __extension__ using Wide = __int128;

  Decimal(Wide digits, int scale) : digits_(digits), scale_(scale) {}
  [[nodiscard]] static Wide ten_to(int power);
  [[nodiscard]] static std::optional<Decimal> fitted(Decimal wide);
  [[nodiscard]] std::optional<Wide> digits_at(int scale) const;

  Wide digits_;
  int scale_ = 0;  // How many of the digits follow the point.
};

}  // namespace psgate::broker::esql
