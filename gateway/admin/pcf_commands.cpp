#include "gateway/admin/pcf_commands.hpp"

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "codec/pcf_escape.hpp"
#include "gateway/admin/object_types.hpp"

namespace psgate::gateway::admin {
namespace {

using codec::PcfParameter;
using codec::PcfType;
using Texts = std::vector<std::string>;

// clang-format off
constexpr PcfCommand pcf_commands[] = {
    {1, "ALTER", "QMGR"}, {2, "DISPLAY", "QMGR", 0, 1001}, {40, "PING", "QMGR"}, {16, "REFRESH", "QMGR"}, {161, "DISPLAY", "QMSTATUS", 0, 1229},

    {11, "DEFINE", "QUEUE", 2016}, {10, "DEFINE", "QUEUE", 3002, 0, 3001}, {8, "ALTER", "QUEUE", 2016},
    {12, "DELETE", "QUEUE", 2016}, {13, "DISPLAY", "QUEUE", 2016, 1002}, {18, "DISPLAY", "QUEUE", 2016, 0, 0, 3011},
    {9, "CLEAR", "QLOCAL", 2016}, {41, "DISPLAY", "QSTATUS", 2016, 1026},

    {172, "DEFINE", "TOPIC", 2092}, {171, "DEFINE", "TOPIC", 3149, 0, 3150}, {170, "ALTER", "TOPIC", 2092},
    {173, "DELETE", "TOPIC", 2092}, {174, "DISPLAY", "TOPIC", 2092, 1269}, {175, "DISPLAY", "TOPIC", 2092, 0, 0, 3151},
    {183, "DISPLAY", "TPSTATUS", 2094, 1301}, {184, "CLEAR", "TOPICSTR", 2094}, {185, "DISPLAY", "PUBSUB", 0, 1318},

    {177, "DEFINE", "SUB", 3152}, {181, "DEFINE", "SUB", 3164, 0, 3163}, {178, "ALTER", "SUB", 3152},
    {179, "DELETE", "SUB", 3152}, {176, "DISPLAY", "SUB", 3152, 1287}, {182, "DISPLAY", "SBSTATUS", 3152, 1294},

    {5, "DEFINE", "PROCESS", 2012}, {4, "DEFINE", "PROCESS", 3004, 0, 3003}, {3, "ALTER", "PROCESS", 2012},
    {6, "DELETE", "PROCESS", 2012}, {7, "DISPLAY", "PROCESS", 2012, 1003}, {19, "DISPLAY", "PROCESS", 2012, 0, 0, 3012},

    {34, "DEFINE", "NAMELIST", 2010}, {33, "DEFINE", "NAMELIST", 3006, 0, 3005}, {32, "ALTER", "NAMELIST", 2010},
    {35, "DELETE", "NAMELIST", 2010}, {36, "DISPLAY", "NAMELIST", 2010, 1004}, {37, "DISPLAY", "NAMELIST", 2010, 0, 0, 3013},

    {23, "DEFINE", "CHANNEL", 3501}, {22, "DEFINE", "CHANNEL", 3008, 0, 3007}, {21, "ALTER", "CHANNEL", 3501},
    {24, "DELETE", "CHANNEL", 3501}, {25, "DISPLAY", "CHANNEL", 3501, 1015}, {20, "DISPLAY", "CHANNEL", 3501, 0, 0, 3512},
    {42, "DISPLAY", "CHSTATUS", 3501, 1524}, {85, "DISPLAY", "CONN", 0, 1107}, {86, "STOP", "CONN"},

    {28, "START", "CHANNEL", 3501}, {29, "STOP", "CHANNEL", 3501}, {26, "PING", "CHANNEL", 3501},
    {203, "SET", "CHLAUTH", 3501}, {204, "DISPLAY", "CHLAUTH", 3501, 1355},

    {90, "SET", "AUTHREC"}, {89, "DELETE", "AUTHREC"}, {87, "DISPLAY", "AUTHREC", 0, 1114},
    {88, "DISPLAY", "ENTAUTH", 0, 1114}, {78, "REFRESH", "SECURITY"},
};

constexpr std::pair<std::int32_t, std::string_view> operators[] = {
    {1, "LT"}, {2, "EQ"}, {3, "LE"}, {4, "GT"}, {5, "NE"}, {6, "GE"},
    {10, "CT"}, {13, "EX"}, {18, "LK"}, {21, "NL"}, {26, "CTG"}, {29, "EXG"}};
// clang-format on

Result<Value> value_in(const PcfParameter& parameter, codec::Coding coding) {
  Texts texts;
  for (const codec::Bytes& bytes : parameter.strings) {
    PSGATE_TRY(texts.emplace_back(),
               parameter.holds_text() ? codec::decode_text(bytes, parameter.text_coding(coding)) : bytes);
  }
  switch (parameter.type) {
    case PcfType::integer:
    case PcfType::integer64:
    case PcfType::integer_filter:
      return parameter.integers.at(0);
    case PcfType::string:
    case PcfType::string_filter:
    case PcfType::byte_string:
    case PcfType::byte_string_filter:
      return texts.at(0);
    case PcfType::integer_list:
      for (const std::int64_t integer : parameter.integers) texts.push_back(std::to_string(integer));
      [[fallthrough]];
    case PcfType::string_list:
      return texts;
    default:
      return fail(Reason::structure_type_error, "parameter {} has a type that no command takes", parameter.id);
  }
}

Result<Term> term_of(const PcfParameter& parameter, codec::Coding coding) {
  Term term{.selector = parameter.id};
  if (parameter.id == 0) return fail(Reason::cfin_parm_id_error, "a parameter has no id");
  PSGATE_TRY(term.typed, value_in(parameter, coding));
  if (parameter.filter_operator == 0) return term;
  const auto* known =
      std::ranges::find(operators, parameter.filter_operator, &std::pair<std::int32_t, std::string_view>::first);
  if (known == std::end(operators))
    return fail(Reason::filter_error, "there is no operator {}", parameter.filter_operator);
  term.keyword = "WHERE";
  term.values = {"", std::string(known->second), ""};
  return term;
}

// Removes the parameter, and gives its value if it has the right type.
template <class T>
std::optional<T> take(std::vector<Term>& terms, std::int32_t selector) {
  const auto found = std::ranges::find_if(terms, [&](const Term& term) {
    return term.selector == selector && term.keyword.empty() && term.typed && std::holds_alternative<T>(*term.typed);
  });
  if (found == terms.end()) return std::nullopt;
  std::optional<T> value = std::get<T>(std::move(*found->typed));
  terms.erase(found);
  return value;
}

Result<Translation> translate_escape(std::vector<Term> parameters) {
  if (take<std::int64_t>(parameters, codec::escape::type) != codec::escape::mqsc)
    return fail(Reason::escape_type_error, "EscapeType must be MQET_MQSC");
  const bool ignore_security = take<std::int64_t>(parameters, codec::escape::ignore_security) == 1;
  const auto statements = split(take<std::string>(parameters, codec::escape::text).value_or(""), 2);
  if (!parameters.empty()) return unknown(parameters.front());
  if (statements.size() != 1) return fail(Reason::parm_syntax_error, "EscapeText must hold one command");
  PSGATE_TRY(std::vector<Term> terms, parse(statements.front().text));
  return Translation{std::move(terms), 0, ignore_security};
}

// PCF has one command for all four types of queue.
std::string_view object_of(const PcfCommand& command, std::vector<Term>& parameters) {
  constexpr std::int32_t q_type = 20;
  if (command.object != "QUEUE" || command.verb == "DISPLAY") return command.object;
  const std::int64_t wanted = take<std::int64_t>(parameters, q_type).value_or(0);
  const auto types = object_types();
  const auto found = std::ranges::find(types, static_cast<broker::QueueType>(wanted), &ObjectType::queue_type);
  return found != types.end() ? found->keyword : command.object;
}

Texts name_in(std::string text, std::string_view object) {
  if (object != "SUB" && object != "SBSTATUS" && object != "TPSTATUS" && object != "TOPICSTR")
    text = std::string(codec::trim_padding(text));
  return {std::move(text)};
}

}  // namespace

const PcfCommand* find_pcf_command(std::string_view verb, std::string_view object, bool copies) {
  const ObjectType* type = find_object_type(object);
  const auto* found = std::ranges::find_if(pcf_commands, [&](const PcfCommand& command) {
    return command.verb == verb && (command.like != 0) == copies && command.names == 0 &&
           (command.object == object || (command.object == "QUEUE" && type != nullptr && type->queue_type));
  });
  return found != std::end(pcf_commands) ? found : nullptr;
}

std::int32_t pcf_operator_of(std::string_view word) {
  const auto* found = std::ranges::find(operators, word, &std::pair<std::int32_t, std::string_view>::second);
  return found != std::end(operators) ? found->first : 0;
}

Result<Translation> translate(const codec::Pcf& pcf, codec::Coding coding) {
  constexpr auto extended_command = static_cast<PcfType>(16);
  if (pcf.header.type != PcfType::command && pcf.header.type != extended_command)
    return fail(Reason::cfh_type_error, "the message is not a command");
  if (pcf.parameters.size() > most_terms) {
    return fail(Reason::cfh_parm_count_error, "a command has at most {} parameters", most_terms);
  }
  std::vector<Term> parameters;
  for (const PcfParameter& parameter : pcf.parameters) {
    PSGATE_TRY(parameters.emplace_back(), term_of(parameter, coding));
  }
  if (pcf.header.command == codec::escape::command) return translate_escape(std::move(parameters));
  const auto* command = std::ranges::find(pcf_commands, pcf.header.command, &PcfCommand::code);
  if (command == std::end(pcf_commands))
    return fail(Reason::cfh_command_error, "command {} is not supported", pcf.header.command);

  std::vector<Term> terms{{.keyword = std::string(command->verb)},
                          {.keyword = std::string(object_of(*command, parameters))}};
  if (auto name = take<std::string>(parameters, command->name))
    terms[1].values = name_in(std::move(*name), command->object);
  if (command->object == "CONN") terms[1].values = {"*"};
  if (command->name != 0 && !terms[1].values &&
      !command->object.starts_with('S')) {  // A subscription may go by its id.
    return fail(Reason::parm_count_too_small, "parameter {}, the name, is missing", command->name);
  }
  if (auto like = take<std::string>(parameters, command->like))
    terms.push_back({.keyword = "LIKE", .values = name_in(std::move(*like), command->object)});
  if (command->attributes != 0) {
    for (const std::string& selector : take<Texts>(parameters, command->attributes).value_or(Texts{"1009"})) {
      terms.push_back({.selector = codec::parse_number<std::int32_t>(selector).value_or(0)});
    }
  }
  std::ranges::move(parameters, std::back_inserter(terms));
  return Translation{std::move(terms), command->names};
}

}  // namespace psgate::gateway::admin
