// Commands and responses as the name/value pairs of an MQRFH.
#include <algorithm>

#include "codec/appending.hpp"
#include "codec/chain.hpp"
#include "codec/plain_writer.hpp"
#include "codec/pubsub/dialects.hpp"
#include "codec/writer.hpp"

namespace psgate::codec::rfh1_dialect {
namespace {

constexpr std::string_view comp_code_tag = "MQPSCompCode", reason_tag = "MQPSReason";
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
  add_own_pair(command, pair.name, pair.value);
  return {};
}

void add(std::string& pairs, std::string_view name, const Value& value) {
  if (!name.empty()) append_name_value(pairs, name, text_of(value));
}

void add_command(std::string& pairs, const Command& command) {
  append_name_value(pairs, command_tag, word_of(command.verb));
  visit_items(command, Dialect::rfh1, [&](const Parameter& known, const ValueView& value) {
    std::string digits;
    if (!known.rfh1.empty()) append_name_value(pairs, known.rfh1, text_of(value, digits));
  });
}

void add_problem(std::string& pairs, const Problem& problem) {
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

// In UTF-8, if the code page cannot hold the text.
void prepend_pairs(std::string_view pairs, Coding coding, Result<Spliced>& message) {
  const auto encoded =
      coding.ccsid == ccsids::utf8 ? std::nullopt : ccsid::convert_exactly(pairs, ccsid::utf8, coding.page());
  if (!encoded) coding.ccsid = ccsids::utf8;
  const ByteView bytes = encoded ? *encoded : pairs;
  if (prepend_plain_rfh(bytes, coding, *message)) return;
  Rfh header;
  header.name_value_string.append(bytes).resize(padded_to_word(bytes.size()), blank_of(coding));
  message = prepend(std::move(header), coding, std::move(*message));
}

}  // namespace

[[gnu::noinline]] void add_own_pair(Command& command, std::string_view name, std::string_view value) {
  if (command.verb != Verb::publish) return;
  (name == jms_connection_tag ? command.extensions : command.user_pairs)
      .push_back({std::string(name), std::string(value)});
}

Checked<void> decode_command(const Payload& message, CommandMessage& decoded) {
  PSGATE_TRY(const Pairs& pairs, read_pairs(message));
  PSGATE_TRY(const PlacedNameValue* command, find_command(pairs));
  decoded.command.verb = *find_verb(command->value);
  decoded.body = pairs.rest;
  for (const PlacedNameValue& pair : pairs.list) {
    if (&pair == command) continue;
    if (auto added = add_pair(decoded.command, pair); !added) return pairs.at(pair.position, std::move(added.error()));
  }
  take_application_folders(message.data, decoded);
  return {};
}

Result<Spliced> encode_command(const CommandMessage& message, Coding coding) {
  std::string pairs;
  pairs.reserve(usual_command_bytes);
  for (const auto& [name, value] : message.command.extensions) {
    // As escape_property_name() spells an M.
    append_name_value(pairs, name.starts_with("MQ") ? "_x4D_" + name.substr(1) : name, value);
  }
  add_command(pairs, message.command);
  for (const auto& [name, value] : message.command.user_pairs) append_name_value(pairs, name, value);

  Result<Spliced> encoded = folders_and_data_of(message, coding);
  if (encoded) prepend_pairs(pairs, coding, encoded);
  return encoded;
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
  std::string pairs;
  add(pairs, comp_code_tag, static_cast<std::int32_t>(response.completion));
  add(pairs, reason_tag, static_cast<std::int32_t>(response.reason()));
  add(pairs, "MQPSReasonText", std::string(name_of(response.reason())));
  if (response.problem) add_problem(pairs, *response.problem);
  if (response.subscription) add_command(pairs, *response.subscription);
  if (response.completion == Completion::failed) {
    // A string that cannot be parsed is left out, or the response could not be parsed either.
    if (const auto echo = read_pairs(command)) {
      for (const NameValue& pair : echo->list) append_name_value(pairs, pair.name, pair.value);
    }
  }
  Result<Spliced> encoded = Spliced{.label = {.coding = coding}};
  prepend_pairs(pairs, coding, encoded);
  return encoded;
}

}  // namespace psgate::codec::rfh1_dialect
