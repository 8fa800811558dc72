#include "broker/selector/lexer.hpp"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <charconv>
#include <limits>
#include <optional>

namespace psgate::broker::selector {
namespace {

using Kind = Token::Kind;

constexpr std::string_view keywords[] = {"AND", "BETWEEN", "ESCAPE", "IN", "IS", "LIKE", "NOT", "NULL", "OR"};
constexpr std::string_view symbols[] = {"<>", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "(", ")", ","};

bool is_digit(char character) { return character >= '0' && character <= '9'; }
bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  const bool is_ignorable = byte <= 0x08 || (byte >= 0x0E && byte <= 0x1B);  // By Java, in an identifier.
  return byte >= 0x7F || is_ignorable || std::isalnum(byte) != 0 || character == '_' || character == '$' ||
         character == '.';
}

template <class Number>
std::optional<Number> whole(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Java's literals. The text is in upper case.
std::optional<PropertyValue> number_of(std::string_view text) {
  const bool is_hex = text.starts_with("0X");
  if (!is_hex && text.find_first_of(".EFD") != std::string_view::npos) {
    if (!text.ends_with('F')) return whole<double>(text.substr(0, text.size() - (text.ends_with('D') ? 1 : 0)));
    return std::optional<double>(whole<float>(text.substr(0, text.size() - 1)));
  }
  if (text.ends_with('L')) text.remove_suffix(1);
  const auto bits =
      is_hex ? whole<std::uint64_t>(text.substr(2), 16) : whole<std::uint64_t>(text, text[0] == '0' ? 8 : 10);
  // One past the greatest is let through, since it is how the least is written after its minus sign.
  constexpr auto limit = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max()) + 1;
  if (!bits || (!is_hex && *bits > limit)) return std::nullopt;
  return static_cast<std::int64_t>(*bits);
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text) {}

  Result<Token> next() {
    at_ = start_ = std::min(text_.find_first_not_of(" \t\r\n\f", at_), text_.size());
    if (at_ == text_.size()) return Token{Kind::end, start_};
    const char first = text_[at_];
    if (first == '\'') return string();
    if (first == '"') return byte_string();
    if (is_digit(first) || (first == '.' && at_ + 1 < text_.size() && is_digit(text_[at_ + 1]))) return number();
    if (first != '.' && static_cast<unsigned char>(first) > ' ' && is_word_character(first)) return word();
    for (const std::string_view symbol : symbols) {
      if (!text_.substr(at_).starts_with(symbol)) continue;
      at_ += symbol.size();
      return Token{Kind::symbol, start_, std::string(symbol)};
    }
    return syntax_error(start_, "this character has no meaning; the operators are = <> < <= > >= AND OR NOT");
  }

 private:
  [[nodiscard]] Token literal(PropertyValue value) const { return {Kind::literal, start_, {}, std::move(value)}; }

  std::string_view take_word() {
    while (at_ < text_.size() && is_word_character(text_[at_])) ++at_;
    return text_.substr(start_, at_ - start_);
  }

  Result<Token> string() {
    std::string value;
    for (;;) {
      const std::size_t close = text_.find('\'', ++at_);
      if (close == std::string_view::npos) return syntax_error(start_, "the string is not closed");
      value += text_.substr(at_, close - at_);
      at_ = close + 1;
      if (!text_.substr(at_).starts_with('\'')) return literal(std::move(value));
      value += '\'';
    }
  }

  Result<Token> byte_string() {
    const std::size_t close = text_.find('"', at_ + 1);
    const std::string content = boost::to_upper_copy(std::string(text_.substr(at_ + 1, close - at_ - 1)));
    if (close == std::string_view::npos || !content.starts_with("0X") || content.size() % 2 != 0 ||
        content.find_first_not_of("0123456789ABCDEF", 2) != std::string::npos) {
      return syntax_error(start_, "double quotes hold 0x and pairs of hex digits; text goes in single quotes");
    }
    at_ = close + 1;
    return literal(ByteString{boost::algorithm::unhex(content.substr(2))});
  }

  Result<Token> number() {
    std::string text = boost::to_upper_copy(std::string(take_word()));
    if (text.ends_with('E') && !text.starts_with("0X") && text_.find_first_of("+-", at_) == at_) {
      ++at_;
      text = boost::to_upper_copy(std::string(take_word()));
    }
    auto value = number_of(text);
    if (!value) return syntax_error(start_, "this is not a number, or it is out of range");
    return literal(std::move(*value));
  }

  Token word() {
    const std::string name(take_word());
    std::string upper = boost::to_upper_copy(name);
    if (upper == "TRUE" || upper == "FALSE") return literal(upper == "TRUE");
    if (std::ranges::count(keywords, upper) > 0) return {Kind::symbol, start_, std::move(upper)};
    return {Kind::identifier, start_, name};
  }

  std::string_view text_;
  std::size_t start_ = 0, at_ = 0;
};

}  // namespace

Result<std::vector<Token>> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  for (Lexer lexer(text); tokens.empty() || tokens.back().kind != Kind::end;) {
    auto token = lexer.next();
    if (!token) return failure_of(token);
    tokens.push_back(std::move(*token));
  }
  return tokens;
}

tl::unexpected<Error> syntax_error(std::size_t offset, std::string_view problem) {
  return fail(Reason::selector_syntax_error, "at character {} of the selector, {}", offset + 1, problem);
}

}  // namespace psgate::broker::selector
