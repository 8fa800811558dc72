#include <algorithm>
#include <compare>
#include <optional>

#include "broker/selector/selector.hpp"

namespace psgate::broker {
namespace {

using Operation = Selector::Operation;

bool is_null(const PropertyValue& value) { return std::holds_alternative<std::monostate>(value); }
bool is(const PropertyValue& value, bool truth) { return value == PropertyValue(truth); }

std::optional<double> as_real(const PropertyValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

PropertyValue calculate(Operation operation, const PropertyValue& left, const PropertyValue& right) {
  const auto apply = [&](auto a, auto b) {
    return operation == Operation::add ? a + b : operation == Operation::subtract ? a - b : a * b;
  };
  const auto *a = std::get_if<std::int64_t>(&left), *b = std::get_if<std::int64_t>(&right);
  if (a != nullptr && b != nullptr) {
    // Unsigned, so that overflow wraps as it does in Java.
    const auto wide_a = static_cast<std::uint64_t>(*a), wide_b = static_cast<std::uint64_t>(*b);
    if (operation != Operation::divide) return static_cast<std::int64_t>(apply(wide_a, wide_b));
    if (*b == 0) return {};
    return *b == -1 ? static_cast<std::int64_t>(0 - wide_a) : *a / *b;
  }
  const auto x = as_real(left), y = as_real(right);
  if (!x || !y) return {};
  return operation == Operation::divide ? *x / *y : apply(*x, *y);
}

// Whether a string, or either spelling of a padded text, passes the test. Nothing for a value of another type.
std::optional<bool> as_text_passes(const PropertyValue& value, const auto& test) {
  if (const auto* text = std::get_if<std::string>(&value)) return test(*text);
  const auto* field = std::get_if<PaddedText>(&value);
  if (field == nullptr) return std::nullopt;
  return test(field->text) || test(fmt::format("{:{}}", field->text, field->width));
}

std::optional<bool> are_equal(const PropertyValue& left, const PropertyValue& right) {
  if (left.index() == right.index()) return left == right;
  const bool is_left_plain = std::holds_alternative<std::string>(left);
  const auto* plain = std::get_if<std::string>(is_left_plain ? &left : &right);
  if (plain == nullptr) return std::nullopt;
  return as_text_passes(is_left_plain ? right : left, [&](const std::string& text) { return text == *plain; });
}

// Values of unlike types are neither equal nor unequal: every comparison of them is false.
PropertyValue compare(Operation operation, const PropertyValue& left, const PropertyValue& right) {
  if (is_null(left) || is_null(right)) return {};
  const auto x = as_real(left), y = as_real(right);
  if (!x || !y) {
    const std::optional<bool> equal = are_equal(left, right);
    return (operation == Operation::equal && equal == true) || (operation == Operation::not_equal && equal == false);
  }
  const auto *a = std::get_if<std::int64_t>(&left), *b = std::get_if<std::int64_t>(&right);
  const std::partial_ordering order = a != nullptr && b != nullptr ? *a <=> *b : *x <=> *y;
  switch (operation) {
    case Operation::equal:
      return std::is_eq(order);
    case Operation::not_equal:
      return std::is_neq(order);
    case Operation::less:
      return std::is_lt(order);
    case Operation::less_or_equal:
      return std::is_lteq(order);
    case Operation::greater:
      return std::is_gt(order);
    default:
      return std::is_gteq(order);
  }
}

// `decisive` is the value that settles the matter alone: false for AND, true for OR.
PropertyValue combine(bool decisive, const PropertyValue& left, const PropertyValue& right) {
  if (is(left, decisive) || is(right, decisive)) return decisive;
  return is(left, !decisive) && is(right, !decisive) ? PropertyValue(!decisive) : PropertyValue();
}

// NOT BETWEEN is "below or above" rather than a negation, so both forms are false of what is not a number.
PropertyValue is_between(bool negated, const PropertyValue& value, const PropertyValue& low,
                         const PropertyValue& high) {
  using enum Operation;
  return combine(negated, compare(negated ? less : greater_or_equal, value, low),
                 compare(negated ? greater : less_or_equal, value, high));
}

PropertyValue apply_unary(const Selector::Program& program, Selector::Step step, const PropertyValue& value) {
  if (step.operation == Operation::is_null) return is_null(value);
  if (step.operation == Operation::negate) return calculate(Operation::multiply, value, std::int64_t{-1});
  if (step.operation == Operation::logical_not) {
    return std::holds_alternative<bool>(value) ? PropertyValue(is(value, false)) : PropertyValue();
  }
  if (is_null(value)) return {};
  // What is not text is neither in a list nor out of it, neither like a pattern nor unlike it.
  return as_text_passes(value, [&](const std::string& text) {
           return step.operation == Operation::in ? std::ranges::binary_search(program.lists[step.operand], text)
                                                  : program.patterns[step.operand].matches(text);
         }) == !step.negated;
}

// A property may be long, so it is looked up once and never copied.
class Operand {
 public:
  explicit Operand(const PropertyValue* kept) : kept_(kept) {}
  explicit Operand(PropertyValue result) : result_(std::move(result)) {}

  const PropertyValue& operator*() const { return kept_ != nullptr ? *kept_ : result_; }

 private:
  const PropertyValue* kept_ = nullptr;
  PropertyValue result_;
};

}  // namespace

bool Selector::selects(const PropertyLookup& properties) const {
  std::vector<PropertyValue> values;
  values.reserve(program_.names.size());
  for (const std::string& name : program_.names) values.push_back(properties(name));
  std::vector<Operand> stack;
  const auto pop = [&] {
    Operand top = std::move(stack.back());
    stack.pop_back();
    return top;
  };
  for (const Step step : program_.steps) {
    using enum Operation;
    const Operation operation = step.operation;
    if (operation == constant || operation == property) {
      stack.emplace_back(&(operation == constant ? program_.constants : values)[step.operand]);
    } else if (operation == negate || (operation >= in && operation <= logical_not)) {
      stack.back() = Operand(apply_unary(program_, step, *stack.back()));
    } else if (operation == between) {
      const Operand high = pop(), low = pop();
      stack.back() = Operand(is_between(step.negated, *stack.back(), *low, *high));
    } else {
      const Operand right = pop();
      stack.back() = Operand(operation >= logical_and ? combine(operation == logical_or, *stack.back(), *right)
                             : operation >= equal     ? compare(operation, *stack.back(), *right)
                                                      : calculate(operation, *stack.back(), *right));
    }
  }
  return stack.empty() || is(*stack.back(), true);
}

}  // namespace psgate::broker
