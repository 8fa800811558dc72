// SQL92 message selectors, with three-valued logic.
#pragma once

#include <functional>
#include <variant>
#include <vector>

#include <optional>
#include "broker/selector/like.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

struct ByteString {
  std::string bytes;

  friend bool operator==(const ByteString&, const ByteString&) = default;
};

// A text field of the MQMD. JMS shows it with the blanks that fill its width, so it matches with them or without.
struct PaddedText {
  std::string text;
  std::size_t width;

  friend bool operator==(const PaddedText&, const PaddedText&) = default;
};

// The first alternative is NULL, and as a truth value, unknown.
using PropertyValue = std::variant<std::monostate, bool, std::int64_t, double, std::string, ByteString, PaddedText>;
using PropertyLookup = std::function<PropertyValue(std::string_view name)>;

class Selector {
 public:
  // An empty selector takes every message.
  [[nodiscard]] static Result<Selector> compile(std::string_view text);

  [[nodiscard]] bool takes_all() const { return program_.steps.empty(); }
  // What a new one must satisfy, and one that is stored need not: it compares no literals of unlike types, and no
  // message takes it long.
  [[nodiscard]] Status check_new() const;
  [[nodiscard]] bool selects(const PropertyLookup& properties) const;

  // The program is in postfix order, so that running it needs no recursion.
  enum class Operation : std::uint8_t {
    constant,
    property,
    negate,
    add,
    subtract,
    multiply,
    divide,
    equal,
    not_equal,
    less,
    less_or_equal,
    greater,
    greater_or_equal,
    between,
    in,
    like,
    is_null,
    logical_not,
    logical_and,
    logical_or,
  };
  struct Step {
    Operation operation;
    bool negated = false;       // NOT BETWEEN, NOT IN or NOT LIKE.
    std::uint16_t operand = 0;  // The index of its constant, name, list or pattern.
  };

  struct Program {
    std::vector<Step> steps;
    std::vector<PropertyValue> constants;
    std::vector<std::string> names;
    std::vector<std::vector<std::string>> lists;  // Each in order.
    std::vector<LikePattern> patterns;
    std::optional<std::uint16_t> unlike_types_at;
  };

 private:
  Program program_;
};

}  // namespace psgate::broker
