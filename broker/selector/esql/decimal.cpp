#include "broker/selector/esql/decimal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

namespace psgate::broker::esql {

Decimal::Wide Decimal::ten_to(int power) {
  Wide result = 1;
  while (power-- > 0) result *= 10;
  return result;
}

std::optional<Decimal> Decimal::fitted(Decimal wide) {
  static const Wide limit = ten_to(precision);
  if (wide.scale_ > 2 * precision) return std::nullopt;
  int excess = std::max(0, wide.scale_ - precision);
  for (Wide rest = wide.digits_ / ten_to(excess); rest >= limit || rest <= -limit; rest /= 10) ++excess;
  if (excess > wide.scale_) return std::nullopt;
  return wide.rounded(wide.scale_ - excess, Rounding::half_even);
}

std::optional<Decimal::Wide> Decimal::digits_at(int scale) const {
  Wide digits = 0;
  if (__builtin_mul_overflow(digits_, ten_to(scale - scale_), &digits)) return std::nullopt;
  return digits;
}

std::optional<Decimal> Decimal::parse(std::string_view text) {
  static const Wide full = ten_to(precision - 1);
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text == ".") return std::nullopt;
  Decimal number(0);
  bool is_past_point = false;
  for (const char character : text) {
    if (character == '.' && !is_past_point) {
      is_past_point = true;
      continue;
    }
    if (character < '0' || character > '9' || number.digits_ >= full) return std::nullopt;
    if (is_past_point && ++number.scale_ > precision) return std::nullopt;
    number.digits_ = number.digits_ * 10 + (character - '0');
  }
  return is_negative ? number.negated() : number;
}

std::optional<Decimal> Decimal::plus(Decimal other) const {
  const int scale = std::max(scale_, other.scale_);
  const auto mine = digits_at(scale), theirs = other.digits_at(scale);
  Wide sum = 0;
  if (!mine || !theirs || __builtin_add_overflow(*mine, *theirs, &sum)) return std::nullopt;
  return fitted({sum, scale});
}

std::optional<Decimal> Decimal::times(Decimal other) const {
  Wide product = 0;
  if (__builtin_mul_overflow(digits_, other.digits_, &product)) return std::nullopt;
  return fitted({product, scale_ + other.scale_});
}

// Long division, to one digit more than is kept.
std::optional<Decimal> Decimal::over(Decimal divisor) const {
  static const Wide limit = ten_to(precision);
  if (divisor.digits_ == 0) return std::nullopt;
  Decimal quotient(digits_ / divisor.digits_, scale_ - divisor.scale_);
  for (Wide rest = digits_ % divisor.digits_; quotient.scale_ < 0 || (rest != 0 && quotient.scale_ <= precision);) {
    if (quotient.digits_ >= limit || quotient.digits_ <= -limit) break;
    quotient = {quotient.digits_ * 10 + rest * 10 / divisor.digits_, quotient.scale_ + 1};
    rest = rest * 10 % divisor.digits_;
  }
  return quotient.scale_ < 0 ? std::nullopt : fitted(quotient);
}

Decimal Decimal::rounded(int places, Rounding rounding) const {
  if (places >= scale_) return *this;
  const Wide unit = ten_to(scale_ - places);
  const Wide below = digits_ / unit - (digits_ % unit < 0 ? 1 : 0), rest = (digits_ % unit + unit) % unit;
  const bool goes_up = rounding == Rounding::half_even ? 2 * rest > unit || (2 * rest == unit && below % 2 != 0)
                                                       : rounding == Rounding::up && rest != 0;
  return {below + (goes_up ? 1 : 0), places};
}

std::strong_ordering Decimal::compare(Decimal other) const {
  const int scale = std::max(scale_, other.scale_);
  const auto mine = digits_at(scale), theirs = other.digits_at(scale);
  // One that overflows is the further from zero.
  if (!mine) return digits_ <=> Wide{0};
  return theirs ? *mine <=> *theirs : Wide{0} <=> other.digits_;
}

std::optional<std::int64_t> Decimal::to_integer() const {
  using Limits = std::numeric_limits<std::int64_t>;
  const Wide whole = rounded(0, Rounding::half_even).digits_;
  if (whole < Limits::min() || whole > Limits::max()) return std::nullopt;
  return static_cast<std::int64_t>(whole);
}

// By way of text, which gives the nearest one.
double Decimal::to_double() const {
  const std::string text = to_string();
  double real = 0;
  std::from_chars(text.data(), text.data() + text.size(), real);
  return real;
}

std::string Decimal::to_string() const {
  std::string text = fmt::format("{:0{}}", digits_ < 0 ? -digits_ : digits_, scale_ + 1);
  if (scale_ > 0) text.insert(text.size() - static_cast<std::size_t>(scale_), ".");
  return digits_ < 0 ? "-" + text : text;
}

}  // namespace psgate::broker::esql
