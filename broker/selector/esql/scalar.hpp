// ESQL's values, with its casts, comparisons and arithmetic. Where ESQL would raise an exception, these give NULL.
#pragma once

#include <deque>
#include <variant>

#include "broker/selector/esql/decimal.hpp"
#include "broker/selector/esql/moment.hpp"

namespace psgate::broker::esql {

struct Blob {
  std::string_view bytes;
};

// Text is UTF-8, and belongs to the filter, the message or a Scratch. NULL is also the unknown truth value.
using Scalar = std::variant<std::monostate, bool, std::int64_t, Decimal, double, std::string_view, Blob, Moment>;

enum class Type : std::uint8_t { null, boolean, integer, decimal, real, character, blob, date, time, timestamp };

// Keeps the text that has been computed.
class Scratch {
 public:
  std::string_view keep(std::string text) {
    if (!texts_) texts_.emplace();
    return texts_->emplace_back(std::move(text));
  }

 private:
  std::optional<std::deque<std::string>> texts_;  // Even an empty deque allocates.
};

[[nodiscard]] Type type_of(const Scalar& value);
[[nodiscard]] std::string_view name_of(Type type);
[[nodiscard]] inline bool is_null(const Scalar& value) { return value.index() == 0; }
// Of text or a BLOB; otherwise none.
[[nodiscard]] std::string_view bytes_of(const Scalar& value);

// A number as it is, and text as the kind of number that it spells.
[[nodiscard]] Scalar as_number(const Scalar& value);
[[nodiscard]] Scalar cast(const Scalar& value, Type type, Scratch& scratch);

// Text is cast to the other's type. Unordered if that fails, if either is NULL, or if the types cannot be compared.
[[nodiscard]] std::partial_ordering compare(const Scalar& left, const Scalar& right, Scratch& scratch);
// `sign` is one of + - * /.
[[nodiscard]] Scalar calculate(char sign, const Scalar& left, const Scalar& right);

// As a filter would write it, and shortened if it is long.
[[nodiscard]] std::string spell(const Scalar& value);

}  // namespace psgate::broker::esql
