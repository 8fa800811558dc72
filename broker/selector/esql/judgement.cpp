#include <fmt/ranges.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "broker/selector/esql/filter.hpp"
#include "broker/selector/esql/functions.hpp"
#include "broker/selector/esql/navigator.hpp"

namespace psgate::broker::esql {
namespace {

using Truth = std::optional<bool>;  // Nothing is unknown.

Scalar scalar_of(Truth truth) { return truth ? Scalar(*truth) : Scalar(); }

// AND or OR, one operand at a time. `decisive` is the value that settles the matter alone.
class Tally {
 public:
  explicit Tally(bool decisive) : decisive_(decisive), result_(!decisive) {}

  // Whether further operands can matter.
  bool add(Truth truth) {
    if (result_ != decisive_ && truth != !decisive_) result_ = truth;
    return result_ != decisive_;
  }
  [[nodiscard]] Truth result() const { return result_; }

 private:
  bool decisive_;
  Truth result_;
};

Truth combined(bool decisive, Truth one, Truth other) {
  Tally tally(decisive);
  tally.add(one);
  tally.add(other);
  return tally.result();
}

// One filter on one publication. It stops at the operand that decides, so a body is read only if it matters.
class Judgement {
 public:
  Judgement(const Program& filter, const PropertyLookup& properties, Reading& content)
      : filter_(filter), properties_(properties), navigator_(content) {}

  Truth truth(const Expression& condition) {
    const Scalar result = converted(value(condition), Type::boolean);
    return is_null(result) ? Truth() : std::get<bool>(result);
  }
  // Here false and unknown are alike, so an AND can stop at either.
  bool is_true(const Expression& condition) {
    const auto passes = [this](const Expression& operand) { return is_true(operand); };
    if (condition.kind == Kind::conjunction) return std::ranges::all_of(condition.operands, passes);
    if (condition.kind == Kind::disjunction) return std::ranges::any_of(condition.operands, passes);
    return truth(condition) == true;
  }
  [[nodiscard]] const std::optional<Error>& fault() const { return navigator_.fault(); }

  std::string why_not(const Expression& condition) {
    if (condition.kind == Kind::conjunction) {
      const auto culprit = std::ranges::find_if(condition.operands, [&](const auto& one) { return !is_true(one); });
      if (culprit != condition.operands.end()) return why_not(*culprit);
    }
    notes_.emplace();
    const Truth result = truth(condition);
    if (fault()) return fault()->detail;
    return fmt::format("{} is {}{}{}", spelling_of(condition),
                       !result   ? "unknown"
                       : *result ? "true"
                                 : "false",
                       notes_->empty() ? "" : ": ", fmt::join(*notes_, "; "));
  }

 private:
  using Kind = Expression::Kind;
  using Holds = FieldTree::Holds;
  // In bytes of text that would take as long.
  static constexpr std::size_t work_of_step = 32, work_of_calculation = 256, work_of_lookup = 1024;

  Scalar value(const Expression& expression) {
    if (!navigator_.spend(work_of_step)) return {};
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
      case Kind::constant:
        return filter_.constants[expression.index];
      case Kind::property:
        return property(expression);
      case Kind::field:
        return field(expression);
      case Kind::cardinality:
        return cardinality(expression);
      case Kind::call:
        return call(expression);
      case Kind::cast:
        return converted(value(operands[0]), expression.type);
      case Kind::calculation:
        return calculation(expression);
      case Kind::concatenation:
        return concatenation(operands);
      case Kind::comparison: {
        const Scalar left = value(operands[0]);
        return scalar_of(holds(left, expression.signs, value(operands[1])));
      }
      case Kind::between:
      case Kind::symmetric_between:
        return scalar_of(is_between(expression));
      case Kind::in:
        return scalar_of(is_in(operands));
      case Kind::like:
        return is_like(expression);
      case Kind::is_null:
        return is_null(value(operands[0]));
      case Kind::is_true:
      case Kind::is_false:
        return truth(operands[0]) == (expression.kind == Kind::is_true);
      case Kind::negation: {
        const Truth opposite = truth(operands[0]);
        return opposite ? Scalar(!*opposite) : Scalar();
      }
      case Kind::conjunction:
      case Kind::disjunction:
        return scalar_of(logic(expression));
      case Kind::for_any:
      case Kind::for_all:
        return scalar_of(quantified(expression));
      case Kind::searched_case:
      case Kind::simple_case:
        return choice(expression);
    }
    return {};
  }

  Scalar property(const Expression& expression) {
    looked_up_.resize(filter_.properties.size());
    std::optional<Scalar>& known = looked_up_[expression.index];
    if (!known && navigator_.spend(work_of_lookup)) {
      known = std::visit([this](auto found) { return kept(std::move(found)); },
                         properties_(filter_.properties[expression.index]));
      navigator_.spend(bytes_of(*known).size());
    }
    return noted(expression, known.value_or(Scalar()));
  }
  Scalar kept(auto number_or_truth) { return number_or_truth; }
  Scalar kept(std::string text) { return scratch_.keep(std::move(text)); }
  Scalar kept(PaddedText field) { return scratch_.keep(std::move(field.text)); }
  Scalar kept(ByteString string) { return Blob{scratch_.keep(std::move(string.bytes))}; }

  Scalar field(const Expression& expression) {
    const Path& path = filter_.paths[expression.index];
    const Place place = navigator_.find(path, spelling_of(expression));
    if (!place) return note_absence(expression), Scalar();
    const Scalar text = (*place.tree)[place->value];
    const Holds holds = place->holds;
    if (holds == Holds::nothing || holds == Holds::text)
      return noted(expression, holds == Holds::text ? text : Scalar());
    if (holds == Holds::number) return noted(expression, number(text));
    return noted(expression, converted(text, holds == Holds::real    ? Type::real
                                             : holds == Holds::truth ? Type::boolean
                                             : holds == Holds::bytes ? Type::blob
                                                                     : Type::timestamp));
  }

  Place first_in_list(const Expression& expression) {
    const Place first = navigator_.find(filter_.paths[expression.index], {});
    if (!first) note_absence(expression);
    return first;
  }

  Scalar cardinality(const Expression& expression) {
    const Path& path = filter_.paths[expression.index];
    std::int64_t count = 0;
    for (Place place = first_in_list(expression); place; place = navigator_.next_in_list(path, place)) ++count;
    return noted(expression, count);
  }

  Truth quantified(const Expression& expression) {
    const Path& path = filter_.paths[expression.index];
    Tally tally(expression.kind == Kind::for_any);
    for (Place place = first_in_list(expression); place; place = navigator_.next_in_list(path, place)) {
      navigator_.variables.push_back(place);
      const bool goes_on = tally.add(truth(expression.operands[0]));
      navigator_.variables.pop_back();
      if (!goes_on) break;
    }
    return tally.result();
  }

  Truth logic(const Expression& expression) {
    Tally tally(expression.kind == Kind::disjunction);
    for (const Expression& operand : expression.operands) {
      if (!tally.add(truth(operand))) break;
    }
    return tally.result();
  }

  Scalar call(const Expression& expression) {
    boost::container::small_vector<Scalar, 3> arguments;
    for (const Expression& operand : expression.operands) {
      arguments.push_back(value(operand));
      if (!navigator_.spend(work_of_calculation + 2 * bytes_of(arguments.back()).size())) return {};
    }
    if (!expression.function->takes_null && std::ranges::any_of(arguments, is_null)) return {};
    return noted(expression, expression.function->apply({arguments.data(), arguments.size()}, scratch_));
  }

  Scalar calculation(const Expression& expression) {
    Scalar result = number(value(expression.operands[0]));
    for (std::size_t index = 1; index < expression.operands.size() && navigator_.spend(work_of_calculation); ++index) {
      result = calculate(expression.signs[index - 1], result, number(value(expression.operands[index])));
    }
    return expression.operands[0].start == expression.operands[0].end ? result : noted(expression, result);
  }

  Scalar concatenation(const std::vector<Expression>& operands) {
    std::string joined;
    std::optional<Type> type;
    for (const Expression& operand : operands) {
      const Scalar given = value(operand);
      if (!type) type = type_of(given) == Type::blob ? Type::blob : Type::character;
      const Scalar piece = converted(given, *type);
      if (is_null(piece) || !navigator_.spend(2 * bytes_of(piece).size())) return {};
      joined += bytes_of(piece);
    }
    const std::string_view whole = scratch_.keep(std::move(joined));
    return type == Type::blob ? Scalar(Blob{whole}) : Scalar(whole);
  }

  Truth holds(const Scalar& left, std::string_view sign, const Scalar& right) {
    if (is_null(left) || is_null(right)) return {};
    if (!navigator_.spend(work_of_step + bytes_of(left).size() + bytes_of(right).size())) return {};
    const std::partial_ordering order = compare(left, right, scratch_);
    if (order != std::partial_ordering::unordered) {
      return sign.find(std::is_lt(order) ? '<' : std::is_gt(order) ? '>' : '=') != std::string_view::npos;
    }
    if (wants_note()) note(fmt::format("{} cannot be compared with {}", spell(left), spell(right)));
    return {};
  }

  Truth is_between(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    const Scalar tested = value(operands[0]), one = value(operands[1]), other = value(operands[2]);
    const auto lies_in = [&](const Scalar& low, const Scalar& high) {
      const Truth is_high_enough = holds(tested, ">=", low);
      return combined(false, is_high_enough, holds(tested, "<=", high));
    };
    const Truth in_order = lies_in(one, other);
    return expression.kind == Kind::between ? in_order : combined(true, in_order, lies_in(other, one));
  }

  Truth is_in(const std::vector<Expression>& operands) {
    const Scalar tested = value(operands[0]);
    Tally tally(true);
    for (const Expression& operand : std::span(operands).subspan(1)) {
      if (!tally.add(holds(tested, "=", value(operand)))) break;
    }
    return tally.result();
  }

  Scalar is_like(const Expression& expression) {
    const LikePattern& pattern = filter_.patterns[expression.index];
    const Scalar text = converted(value(expression.operands[0]), Type::character);
    // To prepare a search costs far more than to read the pattern.
    const std::size_t size = spelling_of(expression).size();
    const std::size_t work = size + pattern.searches() * (2 * bytes_of(text).size() + work_of_step * size);
    return !is_null(text) && navigator_.spend(work) ? Scalar(pattern.matches(bytes_of(text))) : Scalar();
  }

  Scalar choice(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    const bool is_simple = expression.kind == Kind::simple_case;
    const Scalar tested = is_simple ? value(operands[0]) : Scalar();
    for (std::size_t when = is_simple ? 1 : 0; when + 1 < operands.size(); when += 2) {
      const Truth is_chosen = is_simple ? holds(tested, "=", value(operands[when])) : truth(operands[when]);
      if (is_chosen == true) return value(operands[when + 1]);
    }
    return value(operands.back());
  }

  Scalar converted(const Scalar& given, Type type) {
    if (is_null(given) || type_of(given) == type) return given;
    if (!navigator_.spend(work_of_calculation + 2 * bytes_of(given).size())) return {};
    const Scalar result = cast(given, type, scratch_);
    if (is_null(result) && wants_note()) note(fmt::format("{} cannot be cast to {}", spell(given), name_of(type)));
    return result;
  }

  Scalar number(const Scalar& given) {
    if (is_null(given) || !navigator_.spend(bytes_of(given).size())) return {};
    const Scalar result = as_number(given);
    if (is_null(result) && wants_note()) note(fmt::format("{} is not a number", spell(given)));
    return result;
  }

  [[nodiscard]] std::string_view spelling_of(const Expression& expression) const {
    return std::string_view(filter_.text).substr(expression.start, expression.end - expression.start);
  }
  // Repeats count too, or a FOR could write the same note for each of its fields.
  bool wants_note() {
    constexpr std::size_t most_notes = 8;
    return notes_ && notes_tried_++ < most_notes;
  }
  void note(std::string text) {
    if (std::ranges::count(*notes_, text) == 0) notes_->push_back(std::move(text));
  }
  Scalar noted(const Expression& expression, const Scalar& result) {
    if (wants_note()) note(fmt::format("{} is {}", spelling_of(expression), spell(result)));
    return result;
  }
  void note_absence(const Expression& expression) {
    if (!wants_note()) return;
    const std::string why = navigator_.why_not_found(filter_.paths[expression.index]);
    note(expression.kind == Kind::field ? fmt::format("{} is missing, since {}", spelling_of(expression), why) : why);
  }

  const Program& filter_;
  const PropertyLookup& properties_;
  Navigator navigator_;
  Scratch scratch_;
  std::vector<std::optional<Scalar>> looked_up_;
  std::optional<std::vector<std::string>> notes_;  // Only when it explains itself.
  std::size_t notes_tried_ = 0;
};

}  // namespace

Result<bool> judge(const Program& filter, const PropertyLookup& properties, Reading& content) {
  Judgement judgement(filter, properties, content);
  const bool is_true = judgement.is_true(filter.condition);
  if (judgement.fault()) return tl::make_unexpected(*judgement.fault());
  return is_true;
}

std::string why_not(const Program& filter, const PropertyLookup& properties, Reading& content) {
  return Judgement(filter, properties, content).why_not(filter.condition);
}

}  // namespace psgate::broker::esql
