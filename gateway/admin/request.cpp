#include "gateway/admin/request.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ccsid/convert.hpp"
#include "codec/text.hpp"

namespace psgate::gateway::admin {
namespace {

using Form = broker::Syntax::Form;
using Texts = std::vector<std::string>;

// A word, or for PCF its number.
Result<const broker::Word*> word_in(const Column& column, const Term& term, const std::string& text) {
  const broker::Syntax& syntax = column.syntax;
  const auto found = std::ranges::find_if(syntax.words, [&](const broker::Word& word) {
    return text == (term.typed ? std::to_string(word.value) : word.text);
  });
  if (found != syntax.words.end()) return &*found;
  std::vector<std::string_view> choices;
  if (syntax.form == Form::number || syntax.form == Form::numbers) choices.emplace_back("a number");
  for (const broker::Word& word : syntax.words) choices.push_back(word.text);
  std::erase_if(choices, [](std::string_view word) { return codec::trim_padding(word).empty(); });
  return fault(term, term.typed ? Reason::attr_value_error : Reason::parm_syntax_error, "{} takes {}, not {}",
               column.keyword, fmt::join(choices, " or "), codec::quoted(text));
}

Result<Value> list_of(const Column& column, const Term& term, const Texts& given) {
  Texts list;
  for (const std::string& item : given) {
    std::string text(codec::trim_padding(item));
    if (!ccsid::is_valid_utf8(text))
      return fault(term, Reason::parm_syntax_error, "the value is not UTF-8; save the file as that");
    if (column.syntax.form == Form::choices) {
      PSGATE_TRY(const broker::Word* word, word_in(column, term, text));
      text = word->text;
    }
    if (!text.empty()) list.push_back(std::move(text));
  }
  return list;
}

// PCF pads with blanks all but the strings that can be very long.
Result<Value> typed_value_of(const Column& column, const Term& term) {
  const broker::Syntax& syntax = column.syntax;
  const auto* list = std::get_if<Texts>(&*term.typed);
  const auto* text = std::get_if<std::string>(&*term.typed);
  const bool wants_text = syntax.form == Form::name || syntax.form == Form::text || syntax.form == Form::bytes;
  if (syntax.is_list() && (list != nullptr || text != nullptr))
    return list_of(column, term, list != nullptr ? *list : Texts{*text});
  if (syntax.is_list() || list != nullptr || wants_text != (text != nullptr)) {
    return fault(term, Reason::structure_type_error, "parameter {} ({}) has another type", term.selector,
                 column.keyword);
  }
  if (text == nullptr || syntax.form == Form::bytes) return *term.typed;
  const std::string_view trimmed = codec::trim_padding(*text);
  return syntax.highest == broker::longest_text && !trimmed.empty() ? *text : std::string(trimmed);
}

}  // namespace

bool names(const Term& term, const Column& column) {
  if (term.selector != 0) return term.selector == column.selector;
  if (column.syntax.form != Form::flag) return term.keyword == column.keyword;
  return std::ranges::count(column.syntax.words, term.keyword, &broker::Word::text) > 0;
}

Result<std::string> single_value(const Term& term) {
  if (!term.values || term.values->size() > 1) {
    return fault(term, Reason::parm_syntax_error,
                 "{} takes one value in parentheses; one that holds blanks or commas needs quotes", term.keyword);
  }
  if (term.values->empty() || term.values->front().find_first_not_of(' ') == std::string::npos) return "";
  if (ccsid::is_valid_utf8(term.values->front())) return term.values->front();
  return fault(term, Reason::parm_syntax_error, "the value is not UTF-8; save the file as that");
}

Result<Value> value_of(const Column& column, const Term& term) {
  const broker::Syntax& syntax = column.syntax;
  if (term.typed) return typed_value_of(column, term);
  if (syntax.is_list() && term.values) return list_of(column, term, *term.values);
  if (syntax.form == Form::flag && term.values)
    return fault(term, Reason::parm_syntax_error, "{} takes no value", term.keyword);
  PSGATE_TRY(std::string text, syntax.form == Form::flag ? term.keyword : single_value(term));
  if (syntax.form == Form::text) return text;
  if (syntax.form == Form::name) return std::string(codec::trim_padding(text));
  if (syntax.form == Form::bytes) {
    if (text.find_first_not_of('0') == std::string::npos) return std::string((text.size() + 1) / 2, '\0');
    if (auto bytes = codec::from_hex(text)) return std::move(*bytes);
    return fault(term, Reason::parm_syntax_error, "{} takes pairs of hex digits", term.keyword);
  }
  if (const auto number = codec::parse_number<std::int64_t>(text);
      number && (syntax.form == Form::number || syntax.form == Form::numbers))
    return *number;
  return word_in(column, term, text).map([](const broker::Word* word) { return Value(word->value); });
}

tl::unexpected<Error> unknown(const Term& term) {
  if (term.selector == 0)
    return fault(term, Reason::parm_syntax_error, "{} is not a keyword of this command",
                 codec::printable(term.keyword));
  const bool is_text = term.typed && std::holds_alternative<std::string>(*term.typed);
  return fault(term, is_text ? Reason::cfst_parm_id_error : Reason::cfin_parm_id_error,
               "parameter {} is not supported here", term.selector);
}

Status Request::check(broker::Kind kind, std::string_view name, broker::Rights needed) const {
  const broker::QueueView queue = kind == broker::Kind::queue ? broker().catalog().queue(name) : nullptr;
  return at(object, queue ? authorities().check_queue(caller.principal, queue->definition(), needed)
                          : authorities().check(caller.principal, kind, name, needed));
}

Status Request::check_administrator(std::string_view deed) const {
  return at(object, authorities().check_administrator(caller.principal, deed));
}

Result<std::string> Request::name() const {
  PSGATE_TRY(std::string name, single_value(object));
  if (name.empty()) return fault(object, Reason::parm_syntax_error, "{} needs a name", object.keyword);
  return name;
}

Result<std::optional<Value>> Request::take_value(const Column& parameter) {
  const auto found = std::ranges::find_if(rest, [&](const Term& term) {
    return term.keyword != "WHERE" && names(term, parameter) &&
           (term.values || term.typed || parameter.syntax.form == Form::flag);
  });
  if (found == rest.end()) return std::nullopt;
  PSGATE_TRY(Value value, value_of(parameter, *found));
  const auto* number = std::get_if<std::int64_t>(&value);
  if (number != nullptr && found->typed && parameter.syntax.form != Form::number) {
    PSGATE_CHECK(word_in(parameter, *found, std::to_string(*number)));
  }
  rest.erase(found);
  return value;
}

Result<bool> Request::take_flag(std::string_view on, std::string_view off, std::int32_t selector) {
  return take<std::int64_t>({on, selector, broker::syntax::flag(on, off)}, 0).map([](std::int64_t value) {
    return value != 0;
  });
}

Result<bool> Request::take_ignore_state() {
  return take<std::int64_t>({"IGNSTATE", 0, broker::syntax::no_yes()}, 0).map([](std::int64_t yes) {
    return yes != 0;
  });
}

Status Request::check_all_taken() const { return rest.empty() ? Status() : unknown(rest.front()); }

}  // namespace psgate::gateway::admin
