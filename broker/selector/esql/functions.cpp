#include "broker/selector/esql/functions.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>
#include <cstring>
#include <iterator>

namespace psgate::broker::esql {
namespace functions {
namespace {

using Arguments = std::span<const Scalar>;
constexpr std::size_t absent = std::string_view::npos;

// Text or a BLOB, measured in characters or in bytes. Any other value is taken as its text.
class Sequence {
 public:
  Sequence(const Scalar& value, Scratch& scratch)
      : is_blob_(type_of(value) == Type::blob),
        bytes_(bytes_of(is_blob_ ? value : cast(value, Type::character, scratch))) {}

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] Scalar with(std::string_view bytes) const { return is_blob_ ? Scalar(Blob{bytes}) : Scalar(bytes); }
  [[nodiscard]] std::int64_t length(std::size_t of_bytes = absent) const {
    return std::ranges::count_if(bytes_.substr(0, of_bytes), [this](char byte) { return starts_unit(byte); });
  }
  // Counted from 0, and without the last.
  [[nodiscard]] Scalar slice(std::int64_t from, std::int64_t to) const {
    const std::size_t start = offset_of(from);
    return with(bytes_.substr(start, std::max(start, offset_of(to)) - start));
  }
  // The C library's search is linear, which string_view's is not.
  [[nodiscard]] std::size_t find(const Sequence& part) const {
    if (part.bytes_.empty() || bytes_.empty()) return part.bytes_.empty() ? 0 : absent;
    const void* found = ::memmem(bytes_.data(), bytes_.size(), part.bytes_.data(), part.bytes_.size());
    return found != nullptr ? static_cast<std::size_t>(static_cast<const char*>(found) - bytes_.data()) : absent;
  }

 private:
  [[nodiscard]] bool starts_unit(char byte) const { return is_blob_ || (byte & 0xC0) != 0x80; }
  [[nodiscard]] std::size_t offset_of(std::int64_t units) const {
    std::size_t offset = 0;
    while (offset < bytes_.size() && (!starts_unit(bytes_[offset]) || units-- > 0)) ++offset;
    return offset;
  }

  bool is_blob_;
  std::string_view bytes_;
};

// Kept small enough that sums cannot overflow.
std::optional<std::int64_t> count_in(const Scalar& value, Scratch& scratch) {
  constexpr std::int64_t beyond_any_text = std::int64_t{1} << 40;
  const Scalar count = cast(value, Type::integer, scratch);
  if (is_null(count)) return std::nullopt;
  return std::clamp(std::get<std::int64_t>(count), -beyond_any_text, beyond_any_text);
}

template <bool Upper>
Scalar in_case(Arguments given, Scratch& scratch) {
  namespace utf = boost::locale::utf;
  const std::string_view text = bytes_of(cast(given[0], Type::character, scratch));
  std::string changed;
  changed.reserve(text.size());
  for (auto at = text.begin(); at != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
    if (!utf::is_valid_codepoint(code)) return {};
    const UChar32 other = Upper ? u_toupper(static_cast<UChar32>(code)) : u_tolower(static_cast<UChar32>(code));
    utf::utf_traits<char>::encode(static_cast<utf::code_point>(other), std::back_inserter(changed));
  }
  return scratch.keep(std::move(changed));
}

template <bool Leading, bool Trailing>
Scalar trim(Arguments given, Scratch& scratch) {
  const Sequence whole(given[0], scratch);
  const std::string_view unwanted = given.size() > 1 ? Sequence(given[1], scratch).bytes() : " ";
  if (unwanted.empty()) return {};
  std::string_view rest = whole.bytes();
  while (Leading && rest.starts_with(unwanted)) rest.remove_prefix(unwanted.size());
  while (Trailing && rest.ends_with(unwanted)) rest.remove_suffix(unwanted.size());
  return whole.with(rest);
}

Scalar length(Arguments given, Scratch& scratch) { return Sequence(given[0], scratch).length(); }

Scalar substring(Arguments given, Scratch& scratch) {
  const Sequence whole(given[0], scratch);
  const auto from = count_in(given[1], scratch), count = given.size() > 2 ? count_in(given[2], scratch) : 0;
  if (!from || !count || *count < 0) return {};
  return whole.slice(*from - 1, given.size() > 2 ? *from - 1 + *count : whole.length());
}

template <bool Left>
Scalar one_end(Arguments given, Scratch& scratch) {
  const Sequence whole(given[0], scratch);
  const auto count = count_in(given[1], scratch);
  if (!count || *count < 0) return {};
  return Left ? whole.slice(0, *count) : whole.slice(whole.length() - *count, whole.length());
}

Scalar position(Arguments given, Scratch& scratch) {
  const Sequence whole(given[1], scratch);
  const std::size_t offset = whole.find({given[0], scratch});
  return offset == absent ? std::int64_t{0} : whole.length(offset) + 1;
}

Scalar contains(Arguments given, Scratch& scratch) {
  return Sequence(given[0], scratch).find({given[1], scratch}) != absent;
}

template <bool Start>
Scalar has_end(Arguments given, Scratch& scratch) {
  const std::string_view whole = Sequence(given[0], scratch).bytes(), end = Sequence(given[1], scratch).bytes();
  return Start ? whole.starts_with(end) : whole.ends_with(end);
}

Scalar absolute(Arguments given, Scratch& scratch) {
  const Scalar zero = std::int64_t{0};
  return calculate(std::is_lt(compare(given[0], zero, scratch)) ? '-' : '+', zero, given[0]);
}

template <Decimal::Rounding Way>
Scalar whole_number(Arguments given, Scratch& /*scratch*/) {
  const Scalar number = as_number(given[0]);
  if (const auto* decimal = std::get_if<Decimal>(&number)) return decimal->rounded(0, Way);
  const auto* real = std::get_if<double>(&number);
  if (real == nullptr) return number;
  return Way == Decimal::Rounding::up ? std::ceil(*real) : std::floor(*real);
}

Scalar round_to(Arguments given, Scratch& scratch) {
  const Scalar number = cast(given[0], Type::decimal, scratch);
  const auto places = count_in(given[1], scratch);
  if (is_null(number) || !places || *places < 0) return {};
  return std::get<Decimal>(number).rounded(static_cast<int>(std::min<std::int64_t>(*places, Decimal::precision)),
                                           Decimal::Rounding::half_even);
}

Scalar modulo(Arguments given, Scratch& scratch) {
  const Scalar dividend = cast(given[0], Type::integer, scratch), divisor = cast(given[1], Type::integer, scratch);
  return calculate('-', dividend, calculate('*', calculate('/', dividend, divisor), divisor));
}

Scalar coalesce(Arguments given, Scratch& /*scratch*/) {
  const auto found = std::ranges::find_if_not(given, is_null);
  return found != given.end() ? *found : Scalar();
}

Scalar null_if(Arguments given, Scratch& scratch) {
  return std::is_eq(compare(given[0], given[1], scratch)) ? Scalar() : given[0];
}

constexpr Function all[] = {
    {"ABS", 1, 1, Type::null, absolute},
    {"CEIL", 1, 1, Type::null, whole_number<Decimal::Rounding::up>},
    {"CEILING", 1, 1, Type::null, whole_number<Decimal::Rounding::up>},
    {"COALESCE", 1, absent, Type::null, coalesce, true},
    {"CONTAINS", 2, 2, Type::boolean, contains},
    {"ENDSWITH", 2, 2, Type::boolean, has_end<false>},
    {"FIELDVALUE", 1, 1, Type::null, coalesce},
    {"FLOOR", 1, 1, Type::null, whole_number<Decimal::Rounding::down>},
    {"LCASE", 1, 1, Type::character, in_case<false>},
    {"LEFT", 2, 2, Type::null, one_end<true>},
    {"LENGTH", 1, 1, Type::integer, length},
    {"LOWER", 1, 1, Type::character, in_case<false>},
    {"LTRIM", 1, 2, Type::null, trim<true, false>},
    {"MOD", 2, 2, Type::integer, modulo},
    {"NULLIF", 2, 2, Type::null, null_if, true},
    {"POSITION", 2, 2, Type::integer, position},
    {"RIGHT", 2, 2, Type::null, one_end<false>},
    {"ROUND", 2, 2, Type::decimal, round_to},
    {"RTRIM", 1, 2, Type::null, trim<false, true>},
    {"STARTSWITH", 2, 2, Type::boolean, has_end<true>},
    {"SUBSTRING", 2, 3, Type::null, substring},
    {"TRIM", 1, 2, Type::null, trim<true, true>},
    {"UCASE", 1, 1, Type::character, in_case<true>},
    {"UPPER", 1, 1, Type::character, in_case<true>},
};

}  // namespace
}  // namespace functions

const Function* find_function(std::string_view name) {
  const auto* found = std::ranges::find(functions::all, name, &Function::name);
  return found != std::end(functions::all) ? found : nullptr;
}

}  // namespace psgate::broker::esql
