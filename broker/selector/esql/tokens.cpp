#include "broker/selector/esql/tokens.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "broker/selector/lexer.hpp"

namespace psgate::broker::esql {
namespace {

class Cutter {
 public:
  explicit Cutter(std::string_view text) : text_(text) {}

  Result<Token> next() {
    PSGATE_CHECK(skip_space_and_comments());
    const bool follows_name = start_ < at_ && (is_in_word(at_ - 1) || text_[at_ - 1] == '"' || text_[at_ - 1] == ']');
    start_ = at_;
    if (at_ == text_.size()) return token(Token::Kind::end);
    if (text_[at_] == '\'') return quoted(Token::Kind::string);
    if (text_[at_] == '"') return quoted(Token::Kind::quoted_name);
    if (is_digit(at_) || (text_[at_] == '.' && is_digit(at_ + 1) && !follows_name)) return number();
    if (is_in_word(at_)) return word(Token::Kind::word);
    for (const std::string_view symbol : {"<>", "<=", ">=", "||"}) {
      if (!rest().starts_with(symbol)) continue;
      at_ += symbol.size();
      return token(Token::Kind::symbol);
    }
    if (std::string_view("<>=+-*/(),.[]{}:").find(text_[at_++]) != std::string_view::npos) {
      return token(Token::Kind::symbol);
    }
    return selector::syntax_error(start_, "this character has no meaning; put an odd name in double quotes");
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] char at(std::size_t place) const { return place < text_.size() ? text_[place] : '\0'; }
  [[nodiscard]] bool is_digit(std::size_t place) const { return at(place) >= '0' && at(place) <= '9'; }
  [[nodiscard]] bool is_in_word(std::size_t place) const {
    const auto byte = static_cast<unsigned char>(at(place));
    return byte > 0x7F || std::isalnum(byte) != 0 || byte == '_' || byte == '$';
  }
  [[nodiscard]] Token token(Token::Kind kind) const {
    return {kind, start_, at_, std::string(text_.substr(start_, at_ - start_))};
  }

  Status skip_space_and_comments() {
    for (;;) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n\f", at_), text_.size());
      if (rest().starts_with("--")) {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (rest().starts_with("/*")) {
        const std::size_t close = text_.find("*/", at_ + 2);
        if (close == std::string_view::npos) return selector::syntax_error(at_, "the comment is not closed");
        at_ = close + 2;
      } else {
        return {};
      }
    }
  }

  Result<Token> quoted(Token::Kind kind) {
    const char quote = text_[at_];
    for (std::string value;; value += quote) {
      const std::size_t close = text_.find(quote, ++at_);
      if (close == std::string_view::npos) return selector::syntax_error(start_, "the quote is not closed");
      value += text_.substr(at_, close - at_);
      at_ = close + 1;
      if (at(at_) != quote) return Token{kind, start_, at_, std::move(value)};
    }
  }

  Token word(Token::Kind kind) {
    while (is_in_word(at_)) ++at_;
    return token(kind);
  }

  // With any letters that follow it, which make it no number.
  Token number() {
    while (is_digit(at_) || at(at_) == '.') ++at_;
    if ((at(at_) == 'e' || at(at_) == 'E') && (at(at_ + 1) == '+' || at(at_ + 1) == '-')) at_ += 2;
    return word(Token::Kind::number);
  }

  std::string_view text_;
  std::size_t start_ = 0, at_ = 0;
};

}  // namespace

bool Token::is(std::string_view symbol_or_keyword) const {
  return (kind == Kind::symbol || kind == Kind::word) && text.size() == symbol_or_keyword.size() &&
         boost::iequals(text, symbol_or_keyword, std::locale::classic());
}

Tokens::Tokens(std::string_view text) {
  for (Cutter cutter(text); tokens_.empty() || tokens_.back().kind != Token::Kind::end;) {
    auto token = cutter.next();
    if (!token) fault_ = token.error();
    tokens_.push_back(std::move(token).value_or(Token{Token::Kind::end, text.size(), text.size()}));
  }
}

const Token& Tokens::peek(std::size_t ahead) const {
  return fault_ || next_ + ahead >= tokens_.size() ? tokens_.back() : tokens_[next_ + ahead];
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++next_;
  return token;
}

bool Tokens::accept(std::string_view symbol_or_keyword) {
  const bool is_there = peek().is(symbol_or_keyword);
  if (is_there) ++next_;
  return is_there;
}

void Tokens::expect(std::string_view symbol_or_keyword) {
  if (!accept(symbol_or_keyword)) reject(fmt::format("{} is expected", symbol_or_keyword));
}

std::string Tokens::take(Token::Kind kind, std::string_view described) {
  if (peek().kind != kind) reject(fmt::format("{} is expected", described));
  return take().text;
}

std::string Tokens::take_name() { return peek().is_name() ? take().text : take(Token::Kind::word, "a name"); }

void Tokens::reject(std::string_view problem) {
  if (!fault_) fault_ = selector::syntax_error(peek().start, problem).value();
}

void Tokens::lack(std::string_view what) {
  if (fault_) return;
  fault_ = fail(Reason::selection_not_available, "at character {} of the selector, {} is not supported",
                peek().start + 1, what)
               .value();
}

}  // namespace psgate::broker::esql
