#include "broker/selector/esql/scalar.hpp"

#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <charconv>
#include <cmath>
#include <limits>

#include "ccsid/convert.hpp"

namespace psgate::broker::esql {
namespace {

template <class T>
Scalar or_null(const std::optional<T>& value) {
  return value ? Scalar(*value) : Scalar();
}

Scalar if_finite(double real) { return std::isfinite(real) ? Scalar(real) : Scalar(); }

bool is_numeric(Type type) { return type >= Type::integer && type <= Type::real; }

std::string_view without_last(std::string_view text, std::string_view blanks) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view without_space(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text = without_last(text, space);
  return text.substr(std::min(text.find_first_not_of(space), text.size()));
}

template <class Number>
std::optional<Number> all_of_text_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Scalar number_in(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const auto integer = all_of_text_as<std::int64_t>(text)) return *integer;
  if (const auto decimal = Decimal::parse(text)) return *decimal;
  const auto real = all_of_text_as<double>(text);
  return real ? if_finite(*real) : Scalar();
}

// These two take any number.
double real_of(const Scalar& number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number)) return static_cast<double>(*integer);
  const auto* decimal = std::get_if<Decimal>(&number);
  return decimal != nullptr ? decimal->to_double() : std::get<double>(number);
}

std::optional<Decimal> decimal_of(const Scalar& number) {
  if (const auto* integer = std::get_if<std::int64_t>(&number)) return Decimal(*integer);
  if (const auto* decimal = std::get_if<Decimal>(&number)) return *decimal;
  // The shortest digits that stand for it, so that 1.1E0 becomes 1.1.
  char digits[2 * Decimal::precision];
  const auto [end, error] =
      std::to_chars(std::begin(digits), std::end(digits), std::get<double>(number), std::chars_format::fixed);
  return error == std::errc() ? Decimal::parse({std::begin(digits), end}) : std::nullopt;
}

Scalar cast_number(const Scalar& number, Type type) {
  if (is_null(number)) return {};
  if (type == Type::real) return real_of(number);
  const auto decimal = decimal_of(number);
  if (!decimal) return {};
  return type == Type::decimal ? Scalar(*decimal) : or_null(decimal->to_integer());
}

Moment::Kind kind_of(Type type) {
  return type == Type::date ? Moment::Kind::date : type == Type::time ? Moment::Kind::time : Moment::Kind::timestamp;
}

// The digits 1 and 0 are XML Schema's and JMS's.
Scalar truth_in(std::string_view text) {
  if (text == "1" || boost::iequals(text, "TRUE", std::locale::classic())) return true;
  return text == "0" || boost::iequals(text, "FALSE", std::locale::classic()) ? Scalar(false) : Scalar();
}

Scalar blob_in(std::string_view text, Scratch& scratch) {
  if (text.size() > 2 && text.starts_with("X'") && text.ends_with('\'')) text = text.substr(2, text.size() - 3);
  if (text.size() % 2 != 0 || text.find_first_not_of("0123456789ABCDEFabcdef") != std::string_view::npos) return {};
  return Blob{scratch.keep(boost::algorithm::unhex(std::string(text)))};
}

// Not for NULL or text.
std::string text_of(const Scalar& value) {
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "TRUE" : "FALSE";
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* decimal = std::get_if<Decimal>(&value)) return decimal->to_string();
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  if (const auto* moment = std::get_if<Moment>(&value)) return moment->to_string();
  return fmt::format("X'{}'", boost::algorithm::hex_lower(std::string(bytes_of(value))));
}

std::partial_ordering compare_numbers(const Scalar& left, const Scalar& right) {
  const Type wider = std::max(type_of(left), type_of(right));
  if (wider == Type::integer) return std::get<std::int64_t>(left) <=> std::get<std::int64_t>(right);
  if (wider == Type::real) return real_of(left) <=> real_of(right);
  return decimal_of(left)->compare(*decimal_of(right));
}

// Text stays as exact as it was written: '100.5' is above 100, and '2024-01-01 09:00:00' is after that DATE.
Scalar made_like(const Scalar& value, Type other, Scratch& scratch) {
  if (type_of(value) != Type::character) return value;
  if (is_numeric(other)) return as_number(value);
  return cast(value, other == Type::date ? Type::timestamp : other, scratch);
}

Scalar calculate_integers(char sign, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (sign == '/') {
    return right == 0 || (right == -1 && left == std::numeric_limits<std::int64_t>::min()) ? Scalar() : left / right;
  }
  const bool overflows = sign == '+'   ? __builtin_add_overflow(left, right, &result)
                         : sign == '-' ? __builtin_sub_overflow(left, right, &result)
                                       : __builtin_mul_overflow(left, right, &result);
  return overflows ? Scalar() : result;
}

}  // namespace

Type type_of(const Scalar& value) {
  const auto* moment = std::get_if<Moment>(&value);
  return static_cast<Type>(value.index() + (moment != nullptr ? static_cast<std::size_t>(moment->kind) : 0));
}

std::string_view name_of(Type type) {
  constexpr std::string_view names[] = {"NULL",      "BOOLEAN", "INTEGER", "DECIMAL", "FLOAT",
                                        "CHARACTER", "BLOB",    "DATE",    "TIME",    "TIMESTAMP"};
  return names[static_cast<std::size_t>(type)];
}

std::string_view bytes_of(const Scalar& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return *text;
  const auto* blob = std::get_if<Blob>(&value);
  return blob != nullptr ? blob->bytes : std::string_view();
}

Scalar as_number(const Scalar& value) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return number_in(without_space(*text));
  return is_numeric(type_of(value)) ? value : Scalar();
}

Scalar cast(const Scalar& value, Type type, Scratch& scratch) {
  if (is_null(value) || type_of(value) == type) return value;
  if (type == Type::character) return scratch.keep(text_of(value));
  if (is_numeric(type)) return cast_number(as_number(value), type);
  if (const auto* moment = std::get_if<Moment>(&value)) {
    return type >= Type::date ? or_null(moment->as(kind_of(type))) : Scalar();
  }
  if (type_of(value) != Type::character || type == Type::null) return {};
  const std::string_view text = without_space(bytes_of(value));
  if (type == Type::boolean) return truth_in(text);
  return type == Type::blob ? blob_in(text, scratch) : or_null(Moment::parse(text, kind_of(type)));
}

std::partial_ordering compare(const Scalar& left, const Scalar& right, Scratch& scratch) {
  const Scalar one = made_like(left, type_of(right), scratch), other = made_like(right, type_of(left), scratch);
  const Type type = type_of(one), other_type = type_of(other);
  if (is_numeric(type) && is_numeric(other_type)) return compare_numbers(one, other);
  if (type >= Type::date && other_type >= Type::date && (type == Type::time) == (other_type == Type::time)) {
    return std::get<Moment>(one).since_epoch <=> std::get<Moment>(other).since_epoch;
  }
  if (type != other_type || type == Type::null) return std::partial_ordering::unordered;
  if (type == Type::boolean) return std::get<bool>(one) <=> std::get<bool>(other);
  if (type == Type::blob) return bytes_of(one) <=> bytes_of(other);
  return without_last(bytes_of(one), " ") <=> without_last(bytes_of(other), " ");
}

Scalar calculate(char sign, const Scalar& left, const Scalar& right) {
  const Scalar one = as_number(left), other = as_number(right);
  if (is_null(one) || is_null(other)) return {};
  const Type wider = std::max(type_of(one), type_of(other));
  if (wider == Type::integer)
    return calculate_integers(sign, std::get<std::int64_t>(one), std::get<std::int64_t>(other));
  if (wider == Type::decimal) {
    const Decimal a = *decimal_of(one), b = *decimal_of(other);
    const auto exact = sign == '*' ? a.times(b) : sign == '/' ? a.over(b) : a.plus(sign == '-' ? b.negated() : b);
    if (exact) return *exact;
  }
  const double x = real_of(one), y = real_of(other);
  if (sign == '/') return y == 0 ? Scalar() : if_finite(x / y);
  return if_finite(sign == '+' ? x + y : sign == '-' ? x - y : x * y);
}

std::string spell(const Scalar& value) {
  constexpr std::size_t longest = 48;
  const Type type = type_of(value);
  const std::string_view bytes = bytes_of(value), more = bytes.size() > longest ? "..." : "";
  if (type == Type::null) return "NULL";
  if (type == Type::character) return fmt::format("'{}'{}", ccsid::cut(bytes, ccsid::utf8, longest), more);
  if (type == Type::blob) return text_of(Blob{bytes.substr(0, longest)}).append(more);
  return type >= Type::date ? fmt::format("{} '{}'", name_of(type), text_of(value)) : text_of(value);
}

}  // namespace psgate::broker::esql
