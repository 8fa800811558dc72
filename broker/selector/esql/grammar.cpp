#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <charconv>

#include "broker/selector/esql/filter.hpp"
#include "broker/selector/esql/functions.hpp"
#include "broker/selector/esql/paths.hpp"

namespace psgate::broker::esql {
namespace {

struct TypeName {
  std::string_view name;
  Type type;
};

constexpr TypeName type_names[] = {{"BOOLEAN", Type::boolean},
                                   {"INTEGER", Type::integer},
                                   {"INT", Type::integer},
                                   {"DECIMAL", Type::decimal},
                                   {"FLOAT", Type::real},
                                   {"CHARACTER", Type::character},
                                   {"CHAR", Type::character},
                                   {"BLOB", Type::blob},
                                   {"DATE", Type::date},
                                   {"TIME", Type::time},
                                   {"GMTTIME", Type::time},
                                   {"TIMESTAMP", Type::timestamp},
                                   {"GMTTIMESTAMP", Type::timestamp}};
constexpr std::string_view reserved_words[] = {"AND", "AS",   "BETWEEN", "ELSE", "END", "ESCAPE", "FROM",
                                               "IN",  "LIKE", "IS",      "NOT",  "OR",  "THEN",   "WHEN"};
constexpr std::string_view lacking_words[] = {
    "CURRENT_DATE", "CURRENT_GMTDATE", "CURRENT_GMTTIME", "CURRENT_GMTTIMESTAMP", "CURRENT_TIME", "CURRENT_TIMESTAMP",
    "INTERVAL",     "LOCAL_TIMEZONE",  "SELECT"};

Type type_named(const Token& token) {
  const auto* found = std::ranges::find_if(type_names, [&](const TypeName& one) { return token.is(one.name); });
  return found != std::end(type_names) ? found->type : Type::null;
}

bool is_one_of(const Token& token, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

// Recursive descent.
class Grammar {
 public:
  Grammar(Tokens& tokens, Program& program) : tokens_(tokens), program_(program) {}

  void parse() {
    program_.condition = condition(disjunction());
    if (tokens_.peek().kind != Token::Kind::end) tokens_.reject("an operator or the end is expected");
  }

 private:
  using Kind = Expression::Kind;
  using Rule = Expression (Grammar::*)();
  static constexpr std::size_t deepest = 64;

  Expression disjunction() { return logic("OR", Kind::disjunction, &Grammar::conjunction); }
  Expression conjunction() { return logic("AND", Kind::conjunction, &Grammar::negation); }
  Expression sum() { return calculation("+", "-", &Grammar::product); }
  Expression product() { return calculation("*", "/", &Grammar::signed_term); }
  Expression inner() { return nested(&Grammar::disjunction); }

  Expression logic(std::string_view keyword, Kind kind, Rule operand) {
    Expression first = (this->*operand)();
    if (!tokens_.peek().is(keyword)) return first;
    Expression all = around(condition(std::move(first)), kind, Type::boolean);
    while (tokens_.accept(keyword)) all.operands.push_back(condition((this->*operand)()));
    return ended(std::move(all));
  }

  Expression negation() {
    Expression opposite = begun(Kind::negation, Type::boolean);
    if (!tokens_.accept("NOT")) return comparison();
    opposite.operands.push_back(condition(nested(&Grammar::negation)));
    return ended(std::move(opposite));
  }

  Expression comparison() {
    Expression left = concatenation();
    for (const std::string_view sign : {"=", "<>", "<", "<=", ">", ">="}) {
      if (!tokens_.accept(sign)) continue;
      Expression compared = around(std::move(left), Kind::comparison, Type::boolean);
      compared.signs = sign;
      compared.operands.push_back(concatenation());
      return ended(std::move(compared));
    }
    const bool is_test = tokens_.accept("IS"), is_negated = tokens_.accept("NOT");
    if (!is_test && !is_negated && !tokens_.peek().is("BETWEEN") && !tokens_.peek().is("IN") &&
        !tokens_.peek().is("LIKE")) {
      return left;
    }
    Expression tested = around(std::move(left), Kind::is_null, Type::boolean);
    is_test ? test(tested) : predicate(tested);
    return ended(is_negated ? around(ended(std::move(tested)), Kind::negation, Type::boolean) : std::move(tested));
  }

  void test(Expression& tested) {
    if (tokens_.accept("NULL") || tokens_.accept("UNKNOWN")) return;
    tested.kind = tokens_.peek().is("TRUE") ? Kind::is_true : Kind::is_false;
    if (!tokens_.accept("TRUE") && !tokens_.accept("FALSE")) tokens_.reject("NULL, TRUE, FALSE or UNKNOWN is expected");
  }

  void predicate(Expression& tested) {
    if (tokens_.accept("BETWEEN")) {
      tested.kind =
          tokens_.accept("ASYMMETRIC") || !tokens_.accept("SYMMETRIC") ? Kind::between : Kind::symmetric_between;
      tested.operands.push_back(concatenation());
      tokens_.expect("AND");
      tested.operands.push_back(concatenation());
    } else if (tokens_.accept("IN")) {
      tested.kind = Kind::in;
      tokens_.expect("(");
      list(tested);
      tokens_.expect(")");
    } else if (tokens_.accept("LIKE")) {
      like(tested);
    } else {
      tokens_.reject("BETWEEN, IN or LIKE is expected");
    }
  }

  void like(Expression& tested) {
    if (tokens_.peek().is_name()) tokens_.lack("a computed pattern");
    const std::string pattern = string(), escape = tokens_.accept("ESCAPE") ? string() : "\\";
    if (std::ranges::count_if(escape, [](char byte) { return (byte & 0xC0) != 0x80; }) != 1) {
      tokens_.reject("ESCAPE takes one character");
    }
    tested.kind = Kind::like;
    tested.index = add(program_.patterns, LikePattern(pattern, escape));
    if (program_.patterns.back().has_too_wide_part()) {
      tokens_.reject(fmt::format("between two % of a LIKE pattern, text with a _ has at most {} characters",
                                 LikePattern::widest_part));
    }
  }

  Expression concatenation() {
    Expression first = sum();
    if (!tokens_.peek().is("||")) return first;
    Expression all = around(std::move(first), Kind::concatenation, Type::character);
    while (tokens_.accept("||")) all.operands.push_back(sum());
    return ended(std::move(all));
  }

  Expression calculation(std::string_view sign, std::string_view other_sign, Rule operand) {
    const auto has_sign = [&] { return tokens_.peek().is(sign) || tokens_.peek().is(other_sign); };
    Expression first = (this->*operand)();
    if (!has_sign()) return first;
    Expression all = around(number(std::move(first)), Kind::calculation, Type::decimal);
    while (has_sign()) {
      all.signs += tokens_.take().text;
      all.operands.push_back(number((this->*operand)()));
    }
    return ended(std::move(all));
  }

  Expression signed_term() {
    if (!tokens_.peek().is("+") && !tokens_.peek().is("-")) return term();
    Expression from_zero = around(constant(begun(), std::int64_t{0}), Kind::calculation, Type::decimal);
    from_zero.signs = tokens_.take().text;
    from_zero.operands.push_back(number(nested(&Grammar::signed_term)));
    return ended(std::move(from_zero));
  }

  Expression term() {
    Expression term = begun();
    const Token& first = tokens_.peek();
    if (tokens_.accept("(")) {
      const std::uint16_t start = term.start;
      term = inner();
      term.start = start;
      tokens_.expect(")");
    } else if (starts_path(tokens_, variables_)) {
      term.kind = Kind::field;
      term.index = path(false);
    } else if (const auto value = literal()) {
      term = constant(std::move(term), *value);
    } else if (tokens_.accept("CASE")) {
      choice(term);
    } else if (tokens_.accept("FOR")) {
      quantified(term);
    } else if (!first.is_name() || is_one_of(first, reserved_words)) {
      tokens_.reject("a name, a value or ( is expected");
    } else if (is_one_of(first, lacking_words)) {
      tokens_.lack(first.text);
    } else if (first.kind == Token::Kind::word && tokens_.peek(1).is("(")) {
      call(term);
    } else {
      property(term);
    }
    return ended(std::move(term));
  }

  void property(Expression& term) {
    std::string name = take_property(tokens_);
    const auto known = std::ranges::find(program_.properties, name);
    term.kind = Kind::property;
    term.index = known != program_.properties.end() ? static_cast<std::uint16_t>(known - program_.properties.begin())
                                                    : add(program_.properties, std::move(name));
  }

  std::optional<Scalar> literal() {
    const Token& first = tokens_.peek();
    if (first.kind == Token::Kind::string) return program_.texts.keep(string());
    if (first.kind == Token::Kind::number) return checked(number_spelt(first.text), "number");
    if (tokens_.accept("TRUE") || tokens_.accept("FALSE")) return first.is("TRUE");
    if (tokens_.accept("NULL") || tokens_.accept("UNKNOWN")) return Scalar();
    if (first.kind == Token::Kind::quoted_name && (first.text.starts_with("0x") || first.text.starts_with("0X"))) {
      return checked(cast(std::string_view(first.text).substr(2), Type::blob, program_.texts), "BLOB");  // As in MQ.
    }
    const Type type = first.is("X") ? Type::blob : type_named(first);
    if (type < Type::blob || tokens_.peek(1).kind != Token::Kind::string) return std::nullopt;
    tokens_.take();
    return checked(cast(std::string_view(tokens_.peek().text), type, program_.texts), name_of(type));
  }

  static Scalar number_spelt(std::string_view text) {
    if (!text.starts_with("0x") && !text.starts_with("0X")) return as_number(text);
    std::uint64_t bits = 0;
    const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16);
    return error == std::errc() && end == text.data() + text.size() ? static_cast<std::int64_t>(bits) : Scalar();
  }

  // Takes the token that the value came from.
  Scalar checked(const Scalar& value, std::string_view wanted) {
    if (is_null(value)) tokens_.reject(fmt::format("this is not a {}", wanted));
    tokens_.take();
    return value;
  }

  void choice(Expression& term) {
    const bool is_searched = tokens_.peek().is("WHEN");
    term.kind = is_searched ? Kind::searched_case : Kind::simple_case;
    if (!is_searched) term.operands.push_back(inner());
    tokens_.expect("WHEN");
    do {
      term.operands.push_back(is_searched ? condition(inner()) : inner());
      tokens_.expect("THEN");
      term.operands.push_back(inner());
    } while (tokens_.accept("WHEN"));
    term.operands.push_back(tokens_.accept("ELSE") ? inner() : constant(begun(), {}));
    tokens_.expect("END");
  }

  void quantified(Expression& term) {
    const bool is_any = tokens_.accept("ANY") || tokens_.accept("SOME");
    if (!is_any) tokens_.accept("ALL");
    term.kind = is_any ? Kind::for_any : Kind::for_all;
    term.type = Type::boolean;
    term.index = path(true);
    tokens_.expect("AS");
    variables_.push_back(tokens_.take_name());
    if (tokens_.peek().is(",")) tokens_.lack("a second list in one FOR");
    tokens_.expect("(");
    term.operands.push_back(condition(inner()));
    tokens_.expect(")");
    variables_.pop_back();
  }

  void call(Expression& term) {
    std::string name = boost::to_upper_copy(tokens_.peek().text, std::locale::classic());
    const bool is_of_list = name == "CARDINALITY" || name == "EXISTS";
    if (!is_of_list && name != "CAST" && find_function(name) == nullptr) return tokens_.lack("the function " + name);
    tokens_.take();
    tokens_.take();
    if (is_of_list) {
      count(term, name == "EXISTS");
    } else if (name == "CAST") {
      conversion(term);
    } else {
      arguments(term, name);
      term.kind = Kind::call;
      term.function = find_function(name);
      term.type = term.function->result;
      if (term.operands.size() < term.function->fewest || term.operands.size() > term.function->most) {
        tokens_.reject(fmt::format("{} does not take {} arguments", name, term.operands.size()));
      }
    }
    tokens_.expect(")");
  }

  // Three functions have keywords in place of commas.
  void arguments(Expression& term, std::string& name) {
    std::vector<Expression>& given = term.operands;
    if (name == "POSITION") {
      given.push_back(nested(&Grammar::concatenation));
      tokens_.expect("IN");
      given.push_back(inner());
    } else if (name == "SUBSTRING") {
      given.push_back(inner());
      if (tokens_.peek().is("BEFORE") || tokens_.peek().is("AFTER")) tokens_.lack("this form of SUBSTRING");
      tokens_.expect("FROM");
      given.push_back(inner());
      if (tokens_.accept("FOR")) given.push_back(inner());
    } else if (name == "TRIM") {
      if (tokens_.accept("LEADING")) {
        name = "LTRIM";
      } else if (!tokens_.accept("BOTH") && tokens_.accept("TRAILING")) {
        name = "RTRIM";
      }
      if (!tokens_.peek().is("FROM")) given.push_back(inner());
      if (tokens_.accept("FROM")) given.insert(given.begin(), inner());
    } else {
      list(term);
    }
  }

  void count(Expression& term, bool asks_if_any) {
    if (!asks_if_any) {
      term.kind = Kind::cardinality;
      term.type = Type::integer;
    } else {
      term.kind = Kind::for_any;
      term.type = Type::boolean;
      term.operands.push_back(constant(begun(), true));
    }
    term.index = path(true);
  }

  void conversion(Expression& term) {
    term.kind = Kind::cast;
    term.operands.push_back(inner());
    tokens_.expect("AS");
    term.type = type_named(tokens_.peek());
    if (term.type == Type::null && tokens_.peek().is_name()) tokens_.lack("the type " + tokens_.peek().text);
    tokens_.take(Token::Kind::word, "a type");
    if (tokens_.peek().is_name() || tokens_.peek().is("(")) tokens_.lack("a CAST with more than a type");
  }

  void list(Expression& whole) {
    do {
      whole.operands.push_back(inner());
    } while (tokens_.accept(","));
  }

  Expression nested(Rule rule) {
    if (++depth_ > deepest) tokens_.reject(fmt::format("it nests deeper than {}", deepest));
    Expression expression = (this->*rule)();
    --depth_;
    return expression;
  }

  // These two refuse what can never be one.
  Expression condition(Expression expression) {
    if (expression.type > Type::boolean) tokens_.reject("what comes before must be a condition");
    return expression;
  }
  Expression number(Expression expression) {
    if (expression.type >= Type::date) tokens_.lack("arithmetic on dates and times");
    if (expression.type == Type::boolean || expression.type == Type::blob) {
      tokens_.reject("what comes before must be a number");
    }
    return expression;
  }

  std::string string() { return tokens_.take(Token::Kind::string, "a string in single quotes"); }
  std::uint16_t path(bool is_list) { return add(program_.paths, take_path(tokens_, variables_, is_list)); }
  Expression constant(Expression expression, const Scalar& value) {
    expression.type = type_of(value);
    expression.index = add(program_.constants, value);
    return expression;
  }

  // The text is too short for places and indexes to need more than 16 bits.
  [[nodiscard]] Expression begun(Kind kind = Kind::constant, Type type = Type::null) const {
    const auto start = static_cast<std::uint16_t>(tokens_.peek().start);
    return {kind, type, start, start};
  }
  static Expression around(Expression first, Kind kind, Type type) {
    Expression whole{kind, type, first.start};
    whole.operands.push_back(std::move(first));
    return whole;
  }
  [[nodiscard]] Expression ended(Expression expression) const {
    expression.end = static_cast<std::uint16_t>(tokens_.end_of_last());
    return expression;
  }
  template <class T>
  static std::uint16_t add(std::vector<T>& pool, T value) {
    pool.push_back(std::move(value));
    return static_cast<std::uint16_t>(pool.size() - 1);
  }

  Tokens& tokens_;
  Program& program_;
  std::vector<std::string> variables_;
  std::size_t depth_ = 0;
};

}  // namespace

Result<std::shared_ptr<const Program>> parse_filter(std::string_view text, Tokens& tokens) {
  auto program = std::make_shared<Program>();
  program->text = text;
  Grammar(tokens, *program).parse();
  if (tokens.fault()) return tl::make_unexpected(*tokens.fault());
  return program;
}

}  // namespace psgate::broker::esql
