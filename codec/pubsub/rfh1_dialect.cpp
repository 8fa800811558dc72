// Commands and responses as the name/value pairs of an MQRFH.
#include <algorithm>

#include "codec/chain.hpp"
#include "codec/pubsub/dialects.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::rfh1_dialect {
namespace {

constexpr std::string_view command_tag = "MQPSCommand", comp_code_tag = "MQPSCompCode", reason_tag = "MQPSReason";
constexpr std::string_view position_tag = "MQPSErrorPos", underlying_tag = "MQPSErrorId", parameter_tag = "MQPSParmId";
// JMS marks its publications with this, for noLocal: as a pair here, and inside <psc> in an RFH2.
constexpr std::string_view jms_connection_tag = "UNIQUE_CONNECTION_ID";

struct Pairs {
  std::string text;
  Coding coding;
  Payload rest;
  std::vector<PlacedNameValue> list;

  // Places a problem that was found at a position of the UTF-8 text.
  [[nodiscard]] tl::unexpected<Problem> at(std::size_t position, Problem problem) const {
    const auto before = ccsid::convert_exactly(text.substr(0, position), ccsid::utf8, coding.page());
    if (before) position = before->size();
    if (problem.error.reason == Reason::rfh_string_error || problem.error.reason == Reason::rfh_command_error) {
      problem.position = position;
    }
    problem.error.field = "MQRFH.NameValueString";
    problem.error.offset = Rfh::fixed_size + position;
    return tl::make_unexpected(std::move(problem));
  }
};

Checked<Pairs> read_pairs(const Payload& message) {
  PSGATE_TRY(const Link& link, read_header(message.data, 0, message.label));
  Pairs pairs{.coding = message.label.coding, .rest = {link.next, message.data.substr(link.end)}};
  auto text = read_name_value_string(std::get<Rfh>(link.header), pairs.coding);
  if (!text) return pairs.at(0, text.error());
  pairs.text = std::move(*text);
  auto list = parse_name_values(pairs.text);
  if (!list) return pairs.at(*list.error().offset, list.error());
  pairs.list = std::move(*list);
  return pairs;
}

Checked<const PlacedNameValue*> find_command(const Pairs& pairs) {
  const auto first = std::ranges::find_if(pairs.list, [](const auto& pair) { return pair.name.starts_with("MQPS"); });
  if (first == pairs.list.end()) {
    return pairs.at(std::max<std::size_t>(pairs.text.size(), 1) - 1,
                    Error{Reason::rfh_command_error, "there is no MQPSCommand"});
  }
  if (first->name != command_tag) {
    return pairs.at(first->position, Error{Reason::rfh_command_error,
                                           fmt::format("MQPSCommand must come before {}", quoted(first->name))});
  }
  if (!find_verb(first->value)) {
    Problem problem(Error{Reason::rfh_command_error, fmt::format("{} is not a command", quoted(first->value))});
    problem.value = first->value;
    return pairs.at(first->position, std::move(problem));
  }
  return &*first;
}

Checked<void> add_pair(Command& command, const NameValue& pair) {
  if (const Parameter* known = find_rfh1_parameter(pair.name))
    return add_item(command, {known, pair.value}, Dialect::rfh1);
  if (pair.name.starts_with("MQ")) {
    Problem problem(pair.name == command_tag
                        ? Error{Reason::rfh_duplicate_parm, "MQPSCommand comes twice"}
                        : Error{Reason::rfh_parm_error, fmt::format("{} is not a parameter, and an application's own "
                                                                    "names cannot start with MQ",
                                                                    quoted(pair.name))});
    problem.unknown_name = pair.name;
    return tl::make_unexpected(std::move(problem));
  }
  if (command.verb == Verb::publish)
    (pair.name == jms_connection_tag ? command.extensions : command.user_pairs).push_back(pair);
  return {};
}

void add(std::vector<NameValue>& pairs, std::string_view name, const Value& value) {
  if (!name.empty()) pairs.push_back({std::string(name), text_of(value)});
}

void add_items(std::vector<NameValue>& pairs, const Command& command) {
  for (const auto& [parameter, value] : items_of(command, Dialect::rfh1)) add(pairs, parameter->rfh1, value);
}

void add_problem(std::vector<NameValue>& pairs, const Problem& problem) {
  const std::string_view name = problem.parameter ? parameter(*problem.parameter).rfh1 : "";
  if (names_parameter(problem.error.reason) && (!name.empty() || problem.unknown_name)) {
    add(pairs, parameter_tag, problem.unknown_name.value_or(std::string(name)));
  } else if (problem.value) {
    add(pairs, problem.parameter ? name : command_tag, *problem.value);
  }
  if (problem.position) add(pairs, position_tag, static_cast<std::int32_t>(*problem.position));
  if (problem.underlying) add(pairs, underlying_tag, static_cast<std::int32_t>(*problem.underlying));
  if (problem.user_id) add(pairs, parameter(Param::user_id).rfh1, *problem.user_id);
}

Result<Spliced> prepend_pairs(std::span<const NameValue> pairs, Coding coding, Spliced rest) {
  const std::string text = write_name_values(pairs);
  if (!ccsid::convert_exactly(text, ccsid::utf8, coding.page())) coding.ccsid = ccsids::utf8;
  PSGATE_TRY(Rfh header, make_rfh(text, coding));
  return prepend(std::move(header), coding, std::move(rest));
}

}  // namespace

Checked<void> decode_command(const Payload& message, CommandMessage& decoded) {
  PSGATE_TRY(const Pairs& pairs, read_pairs(message));
  PSGATE_TRY(const PlacedNameValue* command, find_command(pairs));
  decoded.command.verb = *find_verb(command->value);
  decoded.body = pairs.rest;
  for (const PlacedNameValue& pair : pairs.list) {
    if (&pair == command) continue;
    if (auto added = add_pair(decoded.command, pair); !added) return pairs.at(pair.position, std::move(added.error()));
  }
  // An MQRFH2 that cannot be read stays part of the body: it is the application's business.
  if (auto folders = take_folders(message.data, decoded.body)) decoded.folders = std::move(*folders);
  return {};
}

Result<Spliced> encode_command(const CommandMessage& message, Coding coding) {
  std::vector<NameValue> pairs = message.command.extensions;
  for (NameValue& pair : pairs) {
    if (pair.name.starts_with("MQ")) pair.name.replace(0, 1, "_x4D_");  // As escape_property_name() spells an M.
  }
  constexpr std::size_t usual_command = 4;
  pairs.reserve(usual_command);
  add(pairs, command_tag, std::string(word_of(message.command.verb)));
  add_items(pairs, message.command);
  pairs.insert(pairs.end(), message.command.user_pairs.begin(), message.command.user_pairs.end());

  PSGATE_TRY(Spliced rest, data_of(message));
  PSGATE_TRY(rest, prepend_folders(message.folders, coding, std::move(rest)));
  return prepend_pairs(pairs, coding, std::move(rest));
}

Result<Response> decode_response(Payload message) {
  const auto pairs = read_pairs(message);
  if (!pairs) return tl::make_unexpected(pairs.error().error);
  const auto number = [&](std::string_view tag) {
    const auto found = std::ranges::find(pairs->list, tag, &NameValue::name);
    return found == pairs->list.end() ? std::nullopt : parse_number<std::int32_t>(found->value);
  };
  if (!number(comp_code_tag) || !number(reason_tag)) {
    return fail(Reason::rfh_parm_missing, "a response needs a number in MQPSCompCode and in MQPSReason");
  }
  Response response{static_cast<Completion>(*number(comp_code_tag))};
  if (response.completion != Completion::ok) {
    response.problem = Error{static_cast<Reason>(*number(reason_tag))};
    if (const auto underlying = number(underlying_tag)) response.problem->underlying = static_cast<Reason>(*underlying);
  }
  for (const auto& pair : pairs->list) {
    const Parameter* known = find_rfh1_parameter(pair.name);
    if (!known || response.completion == Completion::failed) continue;
    if (!response.subscription) response.subscription = {.verb = Verb::reg_sub, .wildcards = Wildcards::characters};
    std::ignore = add_item(*response.subscription, {known, pair.value}, Dialect::rfh1);
  }
  return response;
}

Result<Spliced> encode_response(const Response& response, Payload command, Coding coding) {
  std::vector<NameValue> pairs;
  add(pairs, comp_code_tag, static_cast<std::int32_t>(response.completion));
  add(pairs, reason_tag, static_cast<std::int32_t>(response.reason()));
  add(pairs, "MQPSReasonText", std::string(name_of(response.reason())));
  if (response.problem) add_problem(pairs, *response.problem);
  if (response.subscription) {
    add(pairs, command_tag, std::string(word_of(response.subscription->verb)));
    add_items(pairs, *response.subscription);
  }
  if (response.completion == Completion::failed) {
    // A string that cannot be parsed is left out, or the response could not be parsed either.
    if (const auto echo = read_pairs(command)) pairs.insert(pairs.end(), echo->list.begin(), echo->list.end());
  }
  return prepend_pairs(pairs, coding, {.label = {.coding = coding}});
}

}  // namespace psgate::codec::rfh1_dialect
