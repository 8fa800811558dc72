// A filter's text as tokens, and a parser's place in them.
#pragma once

#include <vector>

#include "codec/result.hpp"

namespace psgate::broker::esql {

struct Token {
  enum class Kind { symbol, word, quoted_name, string, number, end };

  Kind kind;
  std::size_t start, end;
  std::string text;  // Without any quotes.

  // A keyword matches in either case.
  [[nodiscard]] bool is(std::string_view symbol_or_keyword) const;
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }
};

// The first fault sticks, and from then on there is only the end of the text.
class Tokens {
 public:
  explicit Tokens(std::string_view text);

  // As far as the text could be cut up.
  [[nodiscard]] const std::vector<Token>& all() const { return tokens_; }
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  bool accept(std::string_view symbol_or_keyword);
  void expect(std::string_view symbol_or_keyword);
  // Or else rejects the text, saying that this is expected.
  std::string take(Token::Kind kind, std::string_view described);
  std::string take_name();
  [[nodiscard]] std::size_t end_of_last() const { return next_ > 0 ? tokens_[next_ - 1].end : 0; }

  void reject(std::string_view problem);
  // For sound ESQL that psgate cannot run.
  void lack(std::string_view what);
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::optional<Error> fault_;
};

}  // namespace psgate::broker::esql
