// A filter once it has been parsed.
#pragma once

#include "broker/selector/esql/field_tree.hpp"
#include "broker/selector/esql/scalar.hpp"
#include "broker/selector/like.hpp"

namespace psgate::broker::esql {

struct Function;

struct PathStep {
  enum class Kind : std::uint8_t { any, attribute, element };

  std::string name;
  std::optional<std::string> space;  // A namespace, or a prefix that the message gives one.
  bool is_in_any_space = false;
  Kind kind = Kind::any;
  bool from_last = false;
  std::uint32_t place = 1;  // Among the fields that match. With 0, it stands for them all.
};

struct Path {
  Part part = Part::body;
  std::optional<FieldTree::Format> format;  // The one that a path such as Root.JSON asks of the body.
  std::optional<std::size_t> variable;      // If so, it starts at the field of that FOR, counted from the outermost.
  std::vector<PathStep> steps;
};

struct Expression {
  // Where operators repeat they share one expression, so that only nesting makes the tree deep.
  enum class Kind : std::uint8_t {
    constant,
    property,
    field,
    cardinality,
    call,
    cast,
    calculation,  // One sign for each operand after the first.
    concatenation,
    comparison,
    between,
    symmetric_between,
    in,
    like,
    is_null,
    is_true,
    is_false,
    negation,
    conjunction,
    disjunction,
    for_any,
    for_all,
    searched_case,  // Pairs of a condition and a result, and then the ELSE.
    simple_case,    // A value, pairs of a value and a result, and then the ELSE.
  };

  Kind kind = Kind::constant;
  Type type = Type::null;            // Of its result, if that is known beforehand.
  std::uint16_t start = 0, end = 0;  // In the filter's text.
  std::uint16_t index = 0;           // Of its constant, property, path or pattern.
  const Function* function = nullptr;
  std::string signs;
  std::vector<Expression> operands;
};

struct Program {
  std::string text;
  Expression condition;
  std::vector<Scalar> constants;
  Scratch texts;  // Of the constants.
  std::vector<std::string> properties;
  std::vector<Path> paths;
  std::vector<LikePattern> patterns;
};

}  // namespace psgate::broker::esql
