// The operations that are administrative commands. Their terms are built as values, and never pass through MQSC's text.
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/json/serialize.hpp>

#include "gateway/admin/commands.hpp"
#include "gateway/admin/mqsc_text.hpp"
#include "gateway/http/api.hpp"

namespace psgate::gateway::http {
namespace {

using admin::Term;
using Terms = std::vector<Term>;

Term term(const std::string& keyword) { return {.keyword = boost::to_upper_copy(keyword)}; }
Term term(const std::string& keyword, std::vector<std::string> values) {
  return {.keyword = boost::to_upper_copy(keyword), .values = std::move(values)};
}

Term object_of(const Call& call) {
  return call.request.query.contains("name") ? term(call.type, {call.request.parameter("name")}) : term(call.type);
}

// The query's other parameters are the command's. One with no value is a bare keyword.
void add_parameters(const Call& call, std::initializer_list<std::string_view> own, Terms& terms) {
  for (const auto& [name, value] : call.request.query) {
    if (std::ranges::count(own, name) == 0) terms.push_back(value.empty() ? term(name) : term(name, {value}));
  }
}

std::string word_in(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : json::serialize(value);
}

Result<Term> attribute_term(const std::string& keyword, const json::value& value) {
  if (value == json::value(true)) return term(keyword);
  if (value.is_string() || value.is_number()) return term(keyword, {word_in(value)});
  if (!value.is_array())
    return fail(Reason::parm_syntax_error, "{} takes a string, a number, a list, or true for a bare keyword", keyword);
  std::vector<std::string> items;
  for (const json::value& item : value.get_array()) items.push_back(word_in(item));
  return term(keyword, std::move(items));
}

json::value value_of(const admin::Field& field) {
  const broker::Syntax& syntax = field.column->syntax;
  if (const auto* number = std::get_if<std::int64_t>(&field.value)) {
    const auto word = std::ranges::find(syntax.words, *number, &broker::Word::value);
    return word != syntax.words.end() ? json::value(word->text) : json::value(*number);
  }
  if (const auto* bytes = std::get_if<std::string>(&field.value)) {
    return text(syntax.form == broker::Syntax::Form::bytes ? codec::to_hex(*bytes) : *bytes);
  }
  json::array items;
  for (const std::string& item : std::get<std::vector<std::string>>(field.value)) items.emplace_back(text(item));
  return items;
}

Result<json::value> perform(const Call& call, Terms terms) {
  PSGATE_TRY(const admin::Reply reply, admin::run(call.clients, {call.who}, std::move(terms)));
  return json::object{{"output", text(admin::preamble_of(reply))}};
}

// Long listings are cut, since they would hold up the broker.
Result<std::string> output_of(admin::Reply reply, std::size_t& budget) {
  std::string output = admin::preamble_of(reply);
  for (std::size_t index = 0; index < reply.count; ++index) {
    const auto row = reply.row(index);
    if (!row) continue;
    reply.if_no_rows.reset();
    if (budget == 0) return output + "\nThe rest is left out; `psgate mqsc` shows all.";
    --budget;
    output += (output.empty() ? "" : "\n") + admin::text_of(*row, reply.heading);
  }
  if (reply.if_no_rows) return tl::make_unexpected(*reply.if_no_rows);
  return output;
}

constexpr std::size_t most_rows = 1000;

}  // namespace

Result<json::value> list_objects(const Call& call) {
  PSGATE_TRY(std::uint64_t next, call.number("start", 0, INT32_MAX));
  PSGATE_TRY(const std::uint64_t limit, call.number("limit", 100, most_rows));
  Terms terms{term("DISPLAY"), object_of(call)};
  add_parameters(call, {"name", "start", "limit"}, terms);
  terms.push_back(term("ALL"));
  auto found = admin::run(call.clients, {call.who}, std::move(terms));
  if (!found && !means_absence(found.error().reason)) return tl::make_unexpected(found.error());
  const admin::Reply reply = std::move(found).value_or(admin::Reply());
  json::array rows;
  for (; next < reply.count && rows.size() < limit; ++next) {
    const auto row = reply.row(next);
    if (!row) continue;
    json::object& fields = rows.emplace_back(json::object()).get_object();
    for (const admin::Field& field : row->fields) {
      if (!field.column->keyword.empty()) fields[field.column->keyword] = value_of(field);
    }
  }
  if (rows.empty() && reply.if_no_rows && reply.if_no_rows->reason == Reason::not_authorized)
    return tl::make_unexpected(*reply.if_no_rows);
  return json::object{{"rows", std::move(rows)}, {"next", next < reply.count ? json::value(next) : json::value()}};
}

Result<json::value> change_object(const Call& call) {
  const std::string& method = call.request.method;
  const bool is_authority = term(call.type).keyword == "AUTHREC", defines = method == "PUT" && !is_authority;
  Terms terms{term(method == "DELETE" ? "DELETE"
                   : is_authority     ? "SET"
                   : defines          ? "DEFINE"
                                      : "ALTER"),
              object_of(call)};
  add_parameters(call, {"name"}, terms);
  for (const auto& [keyword, value] : call.body) {
    PSGATE_TRY(Term attribute, attribute_term(keyword, value));
    terms.push_back(std::move(attribute));
  }
  if (defines) terms.push_back(term("REPLACE"));
  return perform(call, std::move(terms));
}

Result<json::value> clear_queue(const Call& call) {
  return perform(call, {term("CLEAR"), term("QLOCAL", {call.request.parameter("queue")})});
}

Result<json::value> explain(const Call& call) {
  Terms terms{term("EXPLAIN"), term("TOPICSTR", {call.request.parameter("topic")})};
  add_parameters(call, {"topic"}, terms);
  std::size_t budget = most_rows;
  PSGATE_TRY(admin::Reply reply, admin::run(call.clients, {call.who}, std::move(terms)));
  PSGATE_TRY(const std::string output, output_of(std::move(reply), budget));
  return json::object{{"output", text(output)}};
}

Result<json::value> run_mqsc(const Call& call) {
  PSGATE_TRY(const std::string script, call.member<std::string>("script", ""));
  const std::vector<admin::Statement> statements = admin::split(script);
  if (statements.size() > most_rows)
    return fail(Reason::parm_syntax_error, "a script here has at most {} commands; use `psgate mqsc`", most_rows);
  json::array results;
  std::size_t budget = most_rows;
  for (const admin::Statement& statement : statements) {
    if (is_end(statement)) break;
    const auto output = admin::run_text(call.clients, {call.who}, statement.text).and_then([&](admin::Reply reply) {
      return output_of(std::move(reply), budget);
    });
    results.emplace_back(json::object{{"command", text(statement.text)},
                                      {"ok", output.has_value()},
                                      {"output", text(output ? *output : admin::text_of(output.error()))}});
  }
  return json::object{{"results", std::move(results)}};
}

}  // namespace psgate::gateway::http
