// What an attribute is called and what it can hold.
#pragma once

#include "broker/objects/definitions.hpp"

namespace psgate::broker {

using Value = std::variant<std::int64_t, std::string, std::vector<std::string>>;

struct Word {
  std::string_view text;
  std::int64_t value;
};

struct Syntax {
  enum class Form {
    number,   // From `lowest` to `highest`, or one of the words.
    choice,   // One of the words.
    flag,     // One of the words, which MQSC writes with no keyword.
    choices,  // A list of the words' texts.
    name,     // Of an object, or empty. For this and the forms below, `highest` is the width in bytes.
    names,
    text,
    texts,
    bytes,
    numbers,  // Only in a status: a list of texts, each a number, or empty if that is not known.
  };

  Form form;
  std::int64_t lowest = 0, highest = 0;
  std::vector<Word> words;

  [[nodiscard]] bool is_list() const { return form == Form::choices || form == Form::names || form == Form::texts; }
};

struct Column {
  std::string_view keyword;  // In MQSC and in the store.
  std::int32_t selector;     // In MQINQ and PCF; 0 if MQ has none.
  Syntax syntax;
};

namespace syntax {

using Form = Syntax::Form;

inline Syntax number(std::int64_t lowest = 0, std::int64_t highest = greatest_count, std::vector<Word> words = {}) {
  return {Form::number, lowest, highest, std::move(words)};
}
inline Syntax choice(std::vector<Word> words) { return {Form::choice, 0, 0, std::move(words)}; }
inline Syntax choices(std::vector<Word> words) { return {Form::choices, 0, 16, std::move(words)}; }
inline Syntax flag(std::string_view on, std::string_view off) { return {Form::flag, 0, 0, {{on, 1}, {off, 0}}}; }
inline Syntax no_yes() { return choice({{"NO", 0}, {"YES", 1}}); }
inline Syntax name(std::int64_t width = 48) { return {Form::name, 0, width}; }
inline Syntax names() { return {Form::names, 0, 48}; }
inline Syntax text(std::int64_t width) { return {Form::text, 0, width}; }
inline Syntax texts(std::int64_t width) { return {Form::texts, 0, width}; }
inline Syntax numbers() { return {Form::numbers}; }
inline Syntax bytes(std::int64_t width) { return {Form::bytes, 0, width}; }

}  // namespace syntax

// In UTC, as 2008-06-23 and 20.04.35; empty for a time that was never set.
[[nodiscard]] std::string date_of(WallTime time);
[[nodiscard]] std::string time_of(WallTime time, char separator = '.');

}  // namespace psgate::broker
