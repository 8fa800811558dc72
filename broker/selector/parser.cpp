#include <algorithm>
#include <span>

#include "broker/objects/definitions.hpp"
#include "broker/selector/lexer.hpp"

namespace psgate::broker {
namespace {

using selector::Token;
using Operation = Selector::Operation;

constexpr std::size_t max_nesting = 64;

// What is known of an expression before there is a message.
enum class Type { unknown, truth, number, text };

struct Operator {
  std::string_view symbol;
  Operation operation;
};

constexpr Operator disjunctions[] = {{"OR", Operation::logical_or}};
constexpr Operator conjunctions[] = {{"AND", Operation::logical_and}};
constexpr Operator equalities[] = {{"=", Operation::equal}, {"<>", Operation::not_equal}};
constexpr Operator orderings[] = {{"<", Operation::less},
                                  {"<=", Operation::less_or_equal},
                                  {">", Operation::greater},
                                  {">=", Operation::greater_or_equal}};
constexpr Operator sums[] = {{"+", Operation::add}, {"-", Operation::subtract}};
constexpr Operator products[] = {{"*", Operation::multiply}, {"/", Operation::divide}};

bool reads_the_body(std::string_view name) {
  return name.starts_with("Body.") ||
         (name.starts_with("Root.") && !name.starts_with("Root.MQMD.") && !name.starts_with("Root.MQRFH2."));
}

// Recursive descent. The first fault sticks, and from then on the parser sees only the end of the text.
class Parser {
 public:
  explicit Parser(std::vector<Token> tokens) : tokens_(std::move(tokens)) {}

  Result<Selector::Program> parse() {
    if (peek().kind != Token::Kind::end) require(disjunction(), Type::truth);
    if (peek().kind != Token::Kind::end) reject("an operator or the end is expected");
    if (fault_) return tl::make_unexpected(std::move(*fault_));
    return std::move(program_);
  }

 private:
  using Rule = Type (Parser::*)();

  Type disjunction() { return chain(disjunctions, &Parser::conjunction, Type::truth); }
  Type conjunction() { return chain(conjunctions, &Parser::negation, Type::truth); }
  Type sum() { return chain(sums, &Parser::product, Type::number); }
  Type product() { return chain(products, &Parser::signed_term, Type::number); }

  Type chain(std::span<const Operator> operators, Rule operand, Type type) {
    Type left = (this->*operand)();
    while (const auto operation = accept(operators)) {
      require(left, type);
      require((this->*operand)(), type);
      emit(*operation);
      left = type;
    }
    return left;
  }

  Type negation() {
    if (!accept("NOT")) return comparison();
    require(nested(&Parser::negation), Type::truth);
    emit(Operation::logical_not);
    return Type::truth;
  }

  Type comparison() {
    const Type left = sum();
    if (const auto equality = accept(equalities)) {
      const std::size_t place = peek().offset;
      const Type right = sum();
      if (left != right && left != Type::unknown && right != Type::unknown) {
        program_.unlike_types_at = static_cast<std::uint16_t>(place);
      }
      emit(*equality);
    } else if (const auto ordering = accept(orderings)) {
      require(left, Type::number);
      require(sum(), Type::number);
      emit(*ordering);
    } else if (accept("IS")) {
      const bool negated = accept("NOT");
      expect("NULL");
      emit(Operation::is_null);
      if (negated) emit(Operation::logical_not);
    } else if (accept("NOT")) {
      if (!predicate(left, true)) reject("BETWEEN, IN or LIKE is expected");
    } else if (!predicate(left, false)) {
      return left;
    }
    return Type::truth;
  }

  bool predicate(Type left, bool negated) {
    if (accept("BETWEEN")) {
      require(left, Type::number);
      require(sum(), Type::number);
      expect("AND");
      require(sum(), Type::number);
      emit(Operation::between);
    } else if (accept("IN")) {
      require(left, Type::text);
      expect("(");
      std::vector<std::string> list{string()};
      while (accept(",")) list.push_back(string());
      expect(")");
      std::ranges::sort(list);
      emit(Operation::in, program_.lists.size());
      program_.lists.push_back(std::move(list));
    } else if (accept("LIKE")) {
      require(left, Type::text);
      like();
    } else {
      return false;
    }
    program_.steps.back().negated = negated;
    return true;
  }

  void like() {
    const std::string pattern = string();
    std::string escape;
    if (accept("ESCAPE")) {
      escape = string();
      if (std::ranges::count_if(escape, [](char byte) { return (byte & 0xC0) != 0x80; }) != 1) {
        reject("ESCAPE takes one character");
      }
    }
    emit(Operation::like, program_.patterns.size());
    program_.patterns.emplace_back(pattern, escape);
  }

  Type signed_term() {
    const auto sign = accept(sums);
    if (!sign) return term();
    require(nested(&Parser::signed_term), Type::number);
    if (sign == Operation::subtract) emit(Operation::negate);
    return Type::number;
  }

  Type term() {
    if (accept("(")) {
      const Type inner = nested(&Parser::disjunction);
      expect(")");
      return inner;
    }
    const Token& token = peek();
    if (token.kind == Token::Kind::identifier) {
      if (reads_the_body(token.text)) {
        fault_ = fail(Reason::selection_not_available, "{} is in the body, which only a subscription can filter on",
                      token.text)
                     .value();
      }
      emit(Operation::property, index_in(program_.names, token.text));
    } else if (token.kind == Token::Kind::literal) {
      emit(Operation::constant, index_in(program_.constants, token.value));
    } else {
      reject("a name, a value or ( is expected");
      return Type::unknown;
    }
    ++next_;
    if (token.kind == Token::Kind::identifier) return Type::unknown;
    if (std::holds_alternative<bool>(token.value)) return Type::truth;
    const bool is_number =
        std::holds_alternative<std::int64_t>(token.value) || std::holds_alternative<double>(token.value);
    return is_number ? Type::number : Type::text;
  }

  Type nested(Rule rule) {
    if (++depth_ > max_nesting) reject(fmt::format("it nests deeper than {}", max_nesting));
    const Type type = (this->*rule)();
    --depth_;
    return type;
  }

  std::string string() {
    const auto* text = std::get_if<std::string>(&peek().value);
    if (text == nullptr) return reject("a string in single quotes is expected"), std::string();
    ++next_;
    return *text;
  }

  [[nodiscard]] const Token& peek() const { return fault_ ? tokens_.back() : tokens_[next_]; }
  bool accept(std::string_view symbol) {
    const bool matches = peek().kind == Token::Kind::symbol && peek().text == symbol;
    if (matches) ++next_;
    return matches;
  }
  std::optional<Operation> accept(std::span<const Operator> operators) {
    for (const Operator& candidate : operators) {
      if (accept(candidate.symbol)) return candidate.operation;
    }
    return std::nullopt;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) reject(fmt::format("{} is expected", symbol));
  }
  void require(Type actual, Type wanted) {
    if (actual == Type::unknown || actual == wanted) return;
    reject(fmt::format("what comes before must be {}", wanted == Type::truth    ? "a condition"
                                                       : wanted == Type::number ? "a number"
                                                                                : "a string"));
  }
  void reject(std::string_view problem) {
    if (!fault_) fault_ = selector::syntax_error(peek().offset, problem).value();
  }
  void emit(Operation operation, std::size_t operand = 0) {
    program_.steps.push_back(
        {operation, false, static_cast<std::uint16_t>(operand)});  // The text is too short for more.
  }

  template <class T>
  static std::size_t index_in(std::vector<T>& pool, const T& value) {
    const auto index = static_cast<std::size_t>(std::ranges::find(pool, value) - pool.begin());
    if (index == pool.size()) pool.push_back(value);
    return index;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0, depth_ = 0;
  Selector::Program program_;
  std::optional<Error> fault_;
};

}  // namespace

Result<Selector> Selector::compile(std::string_view text) {
  if (text.size() > longest_text) return selector::syntax_error(longest_text, "it is too long");
  return selector::tokenize(text)
      .and_then([](std::vector<Token> tokens) { return Parser(std::move(tokens)).parse(); })
      .map([](Program program) {
        Selector compiled;
        compiled.program_ = std::move(program);
        return compiled;
      });
}

Status Selector::check_new() const {
  if (const auto place = program_.unlike_types_at) {
    return selector::syntax_error(*place, "a value is compared with one of another type");
  }
  constexpr std::size_t most_searches = 32;
  std::size_t searches = 0;
  for (const LikePattern& pattern : program_.patterns) searches += pattern.searches();
  if (searches > most_searches) {
    return fail(Reason::selector_syntax_error,
                "a selector has at most {} LIKE patterns with text between two %; "
                "one counts as 8 if such text has a _ and over 64 characters",
                most_searches);
  }
  if (std::ranges::none_of(program_.patterns, &LikePattern::has_too_wide_part)) return {};
  return fail(Reason::selector_syntax_error, "between two % of a LIKE pattern, text with a _ has at most {} characters",
              LikePattern::widest_part);
}

}  // namespace psgate::broker
