// MQSC as people write it for runmqsc: from lines to statements, and from a statement to keywords and values.
#pragma once

#include "broker/objects/syntax.hpp"
#include "codec/error.hpp"

namespace psgate::gateway::admin {

struct Place {
  std::size_t line = 1, column = 1;
};

// One command, with its continuation lines joined.
struct Statement {
  std::string text;
  std::vector<std::pair<std::size_t, Place>> starts;  // Where in the text each line begins.

  [[nodiscard]] Place place_of(std::size_t offset) const;
};

// END, which stops a script.
[[nodiscard]] bool is_end(const Statement& statement);

class Splitter {
 public:
  explicit Splitter(std::size_t most_in_a_line = SIZE_MAX) : most_in_a_line_(most_in_a_line) {}
  // These give the statements that have become whole.
  [[nodiscard]] std::vector<Statement> add_line(std::string_view line);
  // One that should have gone on keeps its + or -, for which parse() refuses it.
  [[nodiscard]] std::vector<Statement> finish();
  [[nodiscard]] bool is_continuing() const { return continuation_ != 0; }

 private:
  std::size_t most_in_a_line_;
  Statement joined_;
  char continuation_ = 0;
  std::size_t line_number_ = 0;
};

// It stops once it has so many.
[[nodiscard]] std::vector<Statement> split(std::string_view script, std::size_t most = SIZE_MAX);

// KEYWORD or KEYWORD(value, ...). The keyword, and any value that was not quoted, is in upper case.
// A PCF parameter is a term too, with a selector and a typed value.
struct Term {
  std::size_t offset = 0;
  std::string keyword;
  std::optional<std::vector<std::string>> values;
  std::int32_t selector = 0;
  std::optional<broker::Value> typed;
};

// In one command. Each is far more than any command of MQ's can have.
inline constexpr std::size_t most_terms = 1000, most_values = 10'000;

// At least one. An error has its offset in the text.
[[nodiscard]] codec::Result<std::vector<Term>> parse(std::string_view text);

// As a value that parse() reads back.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace psgate::gateway::admin
