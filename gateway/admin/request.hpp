// An administrator's command and its reply, whether they travel as MQSC or as PCF.
#pragma once

#include "gateway/admin/context.hpp"
#include "gateway/admin/finding.hpp"
#include "gateway/admin/mqsc_syntax.hpp"
#include "gateway/events/audit.hpp"

namespace psgate::gateway::admin {

using broker::Column;
using broker::Value;

struct Caller {
  broker::Principal principal;
  broker::SessionId session = 0;
  bool ignore_security = false;   // Security settings that cannot be enforced are noted, and not refused.
  bool keep_existing = false;     // DEFINE without REPLACE leaves an existing object, and succeeds.
  bool is_trial = false;          // On a scratch queue manager, where it is no failure to find nothing going on.
  bool tries_for_member = false;  // And that stands for a member of a queue sharing group.
  events::Deed deed;              // How the command came, for its events.
  bool is_careful = false;        // DELETE of what something depends on needs FORCE.
};

struct Field {
  const Column* column;
  Value value;
};

// Fields, or else lines of text. MQSC leaves out a field with no keyword, and PCF one with no selector.
struct Row {
  std::vector<Field> fields;
  std::string text;
};

struct Awaited {
  std::optional<Status> outcome;
  broker::Task then;  // Whoever finds no outcome may leave this, to be run in a task of its own when there is one.
};

struct Reply {
  std::string_view heading;        // runmqsc's line for success, or above each row.
  std::vector<std::string> notes;  // Remarks on a command that did all it was asked.
  // Rows are made one at a time, so that a long listing can yield. One that is unwanted or gone by then is nothing.
  std::size_t count = 0;
  std::function<std::optional<Row>(std::size_t)> row;
  std::optional<Error> if_no_rows;
  // If set, finds out what there is to list, a step at a time. The last step gives the count.
  std::function<std::optional<std::size_t>()> gather;
  std::shared_ptr<Awaited> awaited;  // If the command waits for another host. A failure has no rows.
  std::vector<Finding> findings;     // What the command asked for that is not done here as in MQ.

  [[nodiscard]] bool will_break() const { return std::ranges::any_of(findings, &Finding::is_alarming); }

  // Takes such a step, if one is left. No row may be asked for until this is true.
  [[nodiscard]] bool is_gathered() {
    if (awaited) {
      if (!awaited->outcome) return false;
      if (const Status ended = *std::exchange(awaited, nullptr)->outcome; !ended) count = 0, if_no_rows = ended.error();
    }
    if (const auto found = gather ? gather() : count) {
      count = *found;
      gather = nullptr;
    }
    return !gather;
  }
};

template <class... Args>
[[nodiscard]] tl::unexpected<Error> fault(const Term& term, Reason reason, fmt::format_string<Args...> detail,
                                          Args&&... args) {
  return tl::make_unexpected(Error{reason, fmt::format(detail, std::forward<Args>(args)...), {}, term.offset});
}

// Gives a failure the term's place.
template <class T>
[[nodiscard]] Result<T> at(const Term& term, Result<T> result) {
  if (!result) result.error().offset = term.offset;
  return result;
}

[[nodiscard]] bool names(const Term& term, const Column& column);
[[nodiscard]] Result<Value> value_of(const Column& column, const Term& term);
// Empty parentheses, or blanks in quotes, give an empty value.
[[nodiscard]] Result<std::string> single_value(const Term& term);
[[nodiscard]] tl::unexpected<Error> unknown(const Term& term);

struct Request {
  Context& gateway;
  Caller caller;
  Term verb, object;
  std::vector<Term> rest;

  [[nodiscard]] broker::Broker& broker() const { return gateway.broker; }
  [[nodiscard]] const broker::Authorities& authorities() const { return gateway.broker.authorities(); }
  [[nodiscard]] Status check(broker::Kind kind, std::string_view name, broker::Rights needed) const;
  [[nodiscard]] Status check_administrator(std::string_view deed) const;
  // In the object's parentheses, and not empty.
  [[nodiscard]] Result<std::string> name() const;

  // Removes the parameter from the rest, if it is there.
  template <class T>
  [[nodiscard]] Result<T> take(const Column& parameter, T otherwise) {
    return take_value(parameter).map(
        [&](std::optional<Value> value) { return value ? std::get<T>(std::move(*value)) : otherwise; });
  }
  [[nodiscard]] Result<bool> take_flag(std::string_view on, std::string_view off, std::int32_t selector);
  // IGNSTATE(YES), with which it is no failure to delete what does not exist.
  [[nodiscard]] Result<bool> take_ignore_state();
  [[nodiscard]] Status check_all_taken() const;

  [[nodiscard]] Result<std::optional<Value>> take_value(const Column& parameter);
};

}  // namespace psgate::gateway::admin
