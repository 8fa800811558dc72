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
    {92, "RESET", "QMGR"}, {98, "DISPLAY", "LSSTATUS", 3554, 1223}, {70, "DISPLAY", "CLUSQMGR", 2031, 1093},
    {119, "DISPLAY", "GROUP"},

    {11, "DEFINE", "QUEUE", 2016}, {10, "DEFINE", "QUEUE", 3002, 0, 3001}, {8, "ALTER", "QUEUE", 2016},
    {12, "DELETE", "QUEUE", 2016}, {13, "DISPLAY", "QUEUE", 2016, 1002}, {18, "DISPLAY", "QUEUE", 2016, 0, 0, 3011},
    {9, "CLEAR", "QLOCAL", 2016}, {41, "DISPLAY", "QSTATUS", 2016, 1026}, {17, "RESET", "QSTATS", 2016},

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
    {27, "RESET", "CHANNEL", 3501}, {39, "RESOLVE", "CHANNEL", 3501},
    {203, "SET", "CHLAUTH", 3501}, {204, "DISPLAY", "CHLAUTH", 3501, 1355},

    {90, "SET", "AUTHREC"}, {89, "DELETE", "AUTHREC"}, {87, "DISPLAY", "AUTHREC", 0, 1114},
    {88, "DISPLAY", "ENTAUTH", 0, 1114}, {78, "REFRESH", "SECURITY"},
};

// Inquiries about what a gateway never has. They get what MQ answers when it has none.
struct EmptyInquiry {
  std::int32_t code;
  Reason reason;
  std::string_view cause;
};
constexpr EmptyInquiry empty_inquiries[] = {
    {97,  Reason::unknown_object_name,   "a gateway has no listener objects; ask for the status of its listener"},  // MQCMD_INQUIRE_LISTENER
    {153, Reason::unknown_object_name,   "a gateway has no services"},  // MQCMD_INQUIRE_SERVICE
    {154, Reason::serv_status_not_found, "a gateway has no services"},  // MQCMD_INQUIRE_SERVICE_STATUS
    {83,  Reason::unknown_object_name,   "a gateway has no AUTHINFO objects"},  // MQCMD_INQUIRE_AUTH_INFO
    {191, Reason::unknown_object_name,   "a gateway has no COMMINFO objects"},  // MQCMD_INQUIRE_COMM_INFO
};

// In a list of attributes, these stand for MQSC's groups.
constexpr std::pair<std::int32_t, std::string_view> attribute_groups[] = {
    {1122, "SYSTEM"},   // MQIACF_Q_MGR_SYSTEM
    {1123, "EVENT"},    // MQIACF_Q_MGR_EVENT
    {1124, "CHINIT"},   // MQIACF_Q_MGR_DQM
    {1125, "CLUSTER"},  // MQIACF_Q_MGR_CLUSTER
    {1291, "PUBSUB"},   // MQIACF_Q_MGR_PUBSUB
    {1258, "MONITOR"},  // MQIACF_MONITORING
    {1309, "SUMMARY"},  // MQIACF_SUB_SUMMARY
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

// The list of attributes wanted, which may also come as a single integer.
void add_attributes(std::vector<Term>& parameters, std::int32_t list, std::vector<Term>& terms) {
  constexpr std::int64_t all = 1009;
  const std::string single = std::to_string(take<std::int64_t>(parameters, list).value_or(all));
  for (const std::string& item : take<Texts>(parameters, list).value_or(Texts{single})) {
    const std::int32_t selector = codec::parse_number<std::int32_t>(item).value_or(0);
    const auto* group =
        std::ranges::find(attribute_groups, selector, &std::pair<std::int32_t, std::string_view>::first);
    terms.push_back(group != std::end(attribute_groups) ? Term{.keyword = std::string(group->second)}
                                                        : Term{.selector = selector});
  }
}

// Those that widen an inquiry to a cluster's queues or to a queue-sharing group, which add nothing here.
void drop_widening(std::vector<Term>& parameters, std::string_view object) {
  constexpr std::int32_t cluster_info = 1083, disposition = 63, command_scope = 3080;
  constexpr std::int64_t any_disposition = -1, own = 0, live = 6;
  std::erase_if(parameters, [&](const Term& term) {
    if (!term.keyword.empty()) return false;
    const auto* scope = std::get_if<std::string>(&*term.typed);
    if (term.selector == command_scope && scope != nullptr)
      return codec::trim_padding(*scope).empty() || codec::trim_padding(*scope) == "*";
    return term.selector == cluster_info ||
           (term.selector == disposition &&
            (term.typed == Value(any_disposition) || (term.typed == Value(own) && object != "QUEUE") ||
             term.typed == Value(live)));
  });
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
  if (const auto* empty = std::ranges::find(empty_inquiries, pcf.header.command, &EmptyInquiry::code);
      empty != std::end(empty_inquiries)) {
    return fail(empty->reason, "{}", empty->cause);
  }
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
  if (command->attributes != 0) add_attributes(parameters, command->attributes, terms);
  if (command->verb == "DISPLAY") drop_widening(parameters, command->object);
  std::ranges::move(parameters, std::back_inserter(terms));
  return Translation{std::move(terms), command->names};
}

}  // namespace psgate::gateway::admin
