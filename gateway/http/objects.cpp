// The operations that are administrative commands. Their terms are built as values, and never pass through MQSC's text.
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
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

Result<json::value> perform(const Call& call, Terms terms) {
  PSGATE_TRY(const admin::Reply reply, admin::run(call.gateway, call.caller(), std::move(terms)));
  return json::object{{"output", text(admin::preamble_of(reply))}};
}

constexpr std::size_t most_rows = 1000;

// A reply as runmqsc would print it. Long listings are cut.
class Printout {
 public:
  explicit Printout(Result<admin::Reply> reply) {
    reply_ = reply ? std::move(*reply) : admin::Reply{.if_no_rows = reply.error()};
    output_ = admin::preamble_of(reply_);
  }

  // True once it is whole.
  bool step(std::size_t& rows_left) {
    if (!reply_.is_gathered()) return false;
    if (next_ == reply_.count) return true;
    const auto row = reply_.row(next_++);
    if (!row) return false;
    reply_.if_no_rows.reset();
    if (rows_left == 0) return output_ += "\nThe rest is left out; `psgate mqsc` shows all.", true;
    --rows_left;
    output_ += (output_.empty() ? "" : "\n") + admin::text_of(*row, reply_.heading);
    return false;
  }

  [[nodiscard]] admin::Awaited* awaited() const { return reply_.awaited.get(); }
  [[nodiscard]] Result<std::string> output() const {
    return reply_.if_no_rows ? Result<std::string>(tl::make_unexpected(*reply_.if_no_rows)) : output_;
  }

 private:
  admin::Reply reply_;
  std::size_t next_ = 0;
  std::string output_;
};

struct Page {
  admin::Reply reply;
  std::uint64_t next, limit;
  std::string part;                   // That a row must mention,
  std::vector<std::string> keywords;  // in one of these.
  std::optional<broker::SteadyTime> deadline;
  json::array rows;

  [[nodiscard]] bool is_wanted(const admin::Row& row) const {
    return part.empty() || std::ranges::any_of(row.fields, [this](const admin::Field& field) {
             if (std::ranges::count(keywords, field.column->keyword) == 0) return false;
             const auto has_part = [this](const std::string& text) { return mentions(text, part); };
             const auto* list = std::get_if<std::vector<std::string>>(&field.value);
             return list != nullptr ? std::ranges::any_of(*list, has_part) : has_part(word_in(value_of(field)));
           });
  }

  // True once it is whole.
  bool step(broker::SteadyTime now) {
    if (!reply.is_gathered()) return false;
    if (!deadline) deadline = part.empty() ? broker::SteadyTime::max() : now + longest_search;
    if (next >= reply.count || rows.size() >= limit || now > *deadline) return true;
    const auto row = reply.row(next++);
    if (row) reply.if_no_rows.reset();
    if (!row || !is_wanted(*row)) return false;
    json::object& fields = rows.emplace_back(json::object()).get_object();
    for (const admin::Field& field : row->fields) {
      if (!field.column->keyword.empty()) fields[field.column->keyword] = value_of(field);
    }
    return false;
  }

  Result<json::value> answer() {
    if (rows.empty() && reply.if_no_rows && reply.if_no_rows->reason == Reason::not_authorized)
      return tl::make_unexpected(*reply.if_no_rows);
    return json::object{{"rows", std::move(rows)}, {"next", next < reply.count ? json::value(next) : json::value()}};
  }
};

Result<Page> page_for(const Call& call) {
  PSGATE_TRY(const std::uint64_t start, call.number("start", 0, INT32_MAX));
  PSGATE_TRY(const std::uint64_t limit, call.number("limit", 100, most_rows));
  Terms terms{term("DISPLAY"), object_of(call)};
  add_parameters(call, {"name", "start", "limit", "contains", "in"}, terms);
  terms.push_back(term("ALL"));
  auto found = admin::run(call.gateway, call.caller(), terms);
  if (!found && !terms[1].values && found.error().reason == Reason::parm_syntax_error) {  // This type needs a name.
    terms[1] = term(call.type, {"*"});
    found = admin::run(call.gateway, call.caller(), std::move(terms));
  }
  if (!found && !means_absence(found.error().reason)) return tl::make_unexpected(found.error());
  Page page{std::move(found).value_or(admin::Reply()), start, limit, call.request.parameter("contains")};
  boost::split(page.keywords, boost::to_upper_copy(call.request.parameter("in")),
               [](char next) { return next == ','; });
  if (page.part.empty() || call.request.query.contains("in")) return page;
  return fail(Reason::parm_syntax_error,
              "contains needs in, which names the keywords to look in, such as SUB,TOPICSTR");
}

Result<std::vector<admin::Statement>> statements_of(const Call& call) {
  PSGATE_TRY(const std::string script, call.member<std::string>("script", ""));
  std::vector<admin::Statement> statements = admin::split(script, most_rows + 1);
  if (statements.size() <= most_rows) return statements;
  return fail(Reason::parm_syntax_error, "a script here has at most {} commands; use `psgate mqsc`", most_rows);
}

Status run_statements(const Call& call, const admin::Caller& caller, std::vector<admin::Statement> script,
                      const Done& done) {
  const auto awaited = std::make_shared<admin::Awaited*>();
  step_until_done(
      call.broker().scheduler(), call.broker().group(),
      [awaited, &gateway = call.gateway, caller, statements = std::move(script), done, results = json::array(),
       printout = std::optional<Printout>(), rows_left = most_rows]() mutable {
        if (results.size() == statements.size() || (!printout && is_end(statements[results.size()]))) {
          return done(json::object{{"results", std::move(results)}}), true;
        }
        const std::string& command = statements[results.size()].text;
        if (!printout) printout.emplace(admin::run_text(gateway, caller, command));
        const bool is_whole = printout->step(rows_left);
        *awaited = printout->awaited();
        if (!is_whole) return false;
        const auto output = std::exchange(printout, std::nullopt)->output();
        results.emplace_back(json::object{{"command", text(command)},
                                          {"ok", output.has_value()},
                                          {"output", text(output ? *output : admin::text_of(output.error()))}});
        return false;
      },
      awaited);
  return {};
}

}  // namespace

Status list_objects(const Call& call, const Done& done) {
  PSGATE_TRY(Page page, page_for(call));
  broker::Scheduler& scheduler = call.broker().scheduler();
  step_until_done(scheduler, nullptr, [&scheduler, page = std::move(page), done]() mutable {
    return page.step(scheduler.steady_now()) && (done(page.answer()), true);
  });
  return {};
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
  // So that taking one right away takes no other.
  const auto says = [&](std::string_view keyword) { return std::ranges::count(terms, keyword, &Term::keyword) > 0; };
  if (says("AUTHRMV") && !says("AUTHADD") && !says("INHERIT")) terms.push_back(term("INHERIT", {"YES"}));
  return perform(call, std::move(terms));
}

Result<json::value> clear_queue(const Call& call) {
  return perform(call, {term("CLEAR"), term("QLOCAL", {call.request.parameter("queue")})});
}

Result<json::value> resolve_transaction(const Call& call) {
  return perform(call, {term("RESOLVE"), term("TRANS", {call.request.parameter("transaction")}),
                        term("ACTION", {boost::to_upper_copy(call.request.parameter("action"))})});
}

Status explain(const Call& call, const Done& done) {
  Terms terms{term("EXPLAIN"), term("TOPICSTR", {call.request.parameter("topic")})};
  add_parameters(call, {"topic"}, terms);
  Printout printout(admin::run(call.gateway, call.caller(), std::move(terms)));
  step_until_done(call.broker().scheduler(), nullptr,
                  [printout = std::move(printout), rows_left = most_rows, done]() mutable {
                    if (!printout.step(rows_left)) return false;
                    done(printout.output().map(
                        [](const std::string& output) { return json::value(json::object{{"output", text(output)}}); }));
                    return true;
                  });
  return {};
}

Status run_mqsc(const Call& call, const Done& done) {
  PSGATE_TRY(auto script, statements_of(call));
  return run_statements(call, call.caller(), std::move(script), done);
}

Status run_mqsc_carefully(const Call& call, const Done& done) {
  PSGATE_TRY(auto script, statements_of(call));
  admin::Caller caller = call.caller();
  caller.is_careful = true;
  return run_statements(call, caller, std::move(script), done);
}

// It is not split into lines, so that no topic or name in it can start another command.
Status run_one_command(const Call& call, const Done& done) {
  admin::Statement command;
  PSGATE_TRY(command.text, call.member<std::string>("command", ""));
  return run_statements(call, call.caller(), {std::move(command)}, done);
}

}  // namespace psgate::gateway::http
