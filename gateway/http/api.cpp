#include "gateway/http/api.hpp"

#include <boost/json/value_to.hpp>
#include <cstring>

#include "broker/group/group.hpp"
#include "ccsid/convert.hpp"

namespace psgate::gateway::http {

Result<std::uint64_t> Call::number(const std::string& name, std::uint64_t otherwise, std::uint64_t most) const {
  if (!request.query.contains(name)) return otherwise;
  const auto given = codec::parse_number<std::uint64_t>(request.parameter(name));
  if (given && *given <= most) return *given;
  return fail(Reason::parm_syntax_error, "{} is a number up to {}", name, most);
}

template <class T>
Result<T> Call::member(const std::string& name, T otherwise) const {
  const json::value* given = body.if_contains(name);
  if (given == nullptr) return otherwise;
  auto converted = json::try_value_to<T>(*given);
  if (converted) return std::move(*converted);
  return fail(Reason::parm_syntax_error, "{} has the wrong type: {}", name, converted.error().message());
}
template Result<std::string> Call::member(const std::string&, std::string) const;
template Result<std::vector<std::string>> Call::member(const std::string&, std::vector<std::string>) const;
template Result<bool> Call::member(const std::string&, bool) const;
template Result<std::int32_t> Call::member(const std::string&, std::int32_t) const;

json::string text(std::string_view bytes) {
  const auto exact = ccsid::convert_exactly(bytes, ccsid::utf8, ccsid::utf8);
  return json::string(exact ? *exact : codec::printable(bytes));
}

json::array texts(const std::vector<std::string>& all) {
  json::array array;
  for (const std::string& one : all) array.emplace_back(text(one));
  return array;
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
  return texts(std::get<std::vector<std::string>>(field.value));
}

bool mentions(std::string_view text, std::string_view part) {
  const auto in_lower_case = [](std::string letters) {
    for (char& letter : letters) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | ' ') : letter;
    return letters;
  };
  // memmem() takes linear time, whatever the two hold.
  const std::string whole = in_lower_case(std::string(text)), wanted = in_lower_case(std::string(part));
  return ::memmem(whole.data(), whole.size(), wanted.data(), wanted.size()) != nullptr;
}

bool means_absence(Reason reason) {
  using enum Reason;
  return std::set{unknown_object_name,    none_found,      no_subscription,
                  topic_string_not_found, no_retained_msg, no_msg_available}
      .contains(reason);
}

void step_until_done(broker::Scheduler& scheduler, broker::Group* group, std::function<bool()> step,
                     const std::shared_ptr<admin::Awaited*>& awaited) {
  for (broker::Turn turn(scheduler); !step();) {
    admin::Awaited* const answer = awaited ? *awaited : nullptr;
    if (answer == nullptr && !turn.is_over()) continue;
    broker::Task rest = [&scheduler, group, step = std::move(step), awaited]() mutable {
      step_until_done(scheduler, group, std::move(step), awaited);
    };
    if (group != nullptr) rest = [group, in_turn = std::move(rest)] { group->in_turnstile(in_turn); };
    if (answer != nullptr) return void(answer->then = std::move(rest));
    return group != nullptr ? rest() : scheduler.soon(std::move(rest));
  }
}

}  // namespace psgate::gateway::http
