// Commands and responses as PCF parameters.
#include <algorithm>

#include "codec/pubsub/dialects.hpp"
#include "codec/reader.hpp"

namespace psgate::codec::pcf_dialect {
namespace {

constexpr std::int32_t parameter_id = 1012, error_id = 1013;
// For what a publication in another dialect has and a PCF one has no place for.
constexpr std::int32_t user_data_id = 2021, format_name_id = 3533, message_data_id = 7020;

Checked<void> check_header(const Cfh& header) {
  const auto fault = [](Reason reason, std::string_view field, std::size_t offset, std::string_view expected,
                        auto found) {
    return tl::make_unexpected(Error{reason, fmt::format("expected {} but found {}", expected, static_cast<int>(found)),
                                     fmt::format("MQCFH.{}", field), offset});
  };
  if (header.type != PcfType::command) return fault(Reason::cfh_type_error, "Type", 0, "1", header.type);
  if (header.msg_seq_number != 1)
    return fault(Reason::cfh_msg_seq_number_err, "MsgSeqNumber", 16, "1", header.msg_seq_number);
  if (header.control != 1) return fault(Reason::cfh_control_error, "Control", 20, "1", header.control);
  if (word_of(static_cast<Verb>(header.command)).empty()) {
    return fault(Reason::cfh_command_error, "Command", 12, "a publish/subscribe command, 60 to 66,", header.command);
  }
  return {};
}

Checked<Value> value_of(const PcfParameter& structure, const Parameter* known, Coding coding) {
  const bool is_integer = structure.type == PcfType::integer;
  if (!known || known->is_integer() != is_integer || (!is_integer && structure.type != PcfType::string)) {
    const Reason reason = is_integer                          ? Reason::cfin_parm_id_error
                          : structure.type == PcfType::string ? Reason::cfst_parm_id_error
                                                              : Reason::structure_type_error;
    Problem problem(Error{reason, fmt::format("the command has no parameter {} of type {}", structure.id,
                                              static_cast<int>(structure.type))});
    problem.unknown_name = structure.id;
    return tl::make_unexpected(std::move(problem));
  }
  if (is_integer) return static_cast<std::int32_t>(structure.integers.front());
  auto text = decode_text(structure.strings.front(), structure.text_coding(coding));
  if (!text) return fail_on(known->id, {}, Reason::ccsid_error, std::move(text.error().detail));
  text->resize(std::min(text->size(), text->find('\0')));
  return std::move(*text);
}

Checked<void> add_structure(Command& command, const PcfParameter& structure, Coding coding, std::vector<Param>& seen) {
  const Parameter* known = find_pcf_parameter(structure.id);
  PSGATE_TRY(Value value, value_of(structure, known, coding));
  // Options are ORed into one MQCFIN here, where the other dialects repeat them.
  if (std::holds_alternative<Parameter::Options>(known->slot)) {
    if (std::ranges::count(seen, known->id) > 0) {
      return fail_on(known->id, {}, Reason::rfh_duplicate_parm, fmt::format("parameter {} comes twice", known->pcf));
    }
    seen.push_back(known->id);
  }
  return add_item(command, {known, std::move(value)}, Dialect::pcf);
}

PcfParameter structure_of(std::int32_t id, const Value& value, Coding coding) {
  if (const auto* integer = std::get_if<std::int32_t>(&value)) return PcfParameter::of(id, *integer);
  const auto& text = std::get<std::string>(value);
  auto encoded = ccsid::convert_exactly(text, ccsid::utf8, coding.page());
  return encoded ? PcfParameter::of(id, std::move(*encoded), coding.ccsid) : PcfParameter::of(id, text, ccsids::utf8);
}

void add_items(Pcf& pcf, const Command& command, Coding coding) {
  for (const auto& [parameter, value] : items_of(command, Dialect::pcf)) {
    if (parameter->pcf != 0) pcf.parameters.push_back(structure_of(parameter->pcf, value, coding));
  }
}

void add_foreign_data(Pcf& pcf, CommandMessage& message, Coding coding) {
  const auto& [label, body] = message.body;
  if (is_text(label.format)) {
    // A wide string is read in the PCF's byte order, which need not be its own.
    const Coding wanted{coding.encoding, label.coding.ccsid};
    pcf.parameters.push_back(PcfParameter::of(parameter(Param::string_data).pcf,
                                              convert_text(body, label.coding, wanted).value_or(Bytes(body)),
                                              wanted.ccsid));
  } else if (!body.empty()) {
    pcf.parameters.push_back({.type = PcfType::byte_string, .id = message_data_id, .strings = {Bytes(body)}});
    if (!label.format.empty()) pcf.parameters.push_back(structure_of(format_name_id, label.format, coding));
  }
  message.command.data.clear();  // Already there, as parameters.
  for (FolderText& folder : folders_with_pairs(message)) {
    pcf.parameters.push_back(PcfParameter::of(user_data_id, std::move(folder.xml), ccsids::utf8));
  }
}

void add_problem(Pcf& pcf, const Problem& problem, Coding coding) {
  const std::int32_t id = problem.parameter ? parameter(*problem.parameter).pcf : 0;
  if (names_parameter(problem.error.reason) && (id != 0 || problem.unknown_name)) {
    pcf.parameters.push_back(structure_of(parameter_id, problem.unknown_name.value_or(id), coding));
  } else if (id != 0 && problem.value) {
    pcf.parameters.push_back(structure_of(id, *problem.value, coding));
  }
  if (problem.underlying) pcf.parameters.push_back(PcfParameter::of(error_id, static_cast<int>(*problem.underlying)));
  if (problem.user_id) pcf.parameters.push_back(structure_of(parameter(Param::user_id).pcf, *problem.user_id, coding));
}

}  // namespace

bool is_publication_data(const Parameter* known) {
  return !known || !known->allowed_on(Verb::publish) || std::holds_alternative<Parameter::Data>(known->slot);
}

Checked<void> decode_command(const Payload& message, CommandMessage& decoded) {
  const Coding coding = message.label.coding;
  if (!coding.has_byte_order()) return fail(Reason::encoding_error, "Encoding {} gives no byte order", coding.encoding);
  PSGATE_TRY(auto&& pcf, read_pcf(message.data, coding));
  PSGATE_CHECK(check_header(pcf.header));

  decoded.command.verb = static_cast<Verb>(pcf.header.command);
  decoded.body = {message.label, pcf.trailing};
  const bool is_publication = decoded.command.verb == Verb::publish;
  if (!is_publication && !pcf.trailing.empty()) {
    return tl::make_unexpected(Error{Reason::msg_length_error,
                                     fmt::format("{} bytes follow the last parameter", pcf.trailing.size()),
                                     "MQCFH.ParameterCount", 32});
  }
  std::vector<PcfParameter> data;
  std::vector<Param> seen;
  for (PcfParameter& structure : pcf.parameters) {
    if (is_publication && is_publication_data(find_pcf_parameter(structure.id))) {
      data.push_back(std::move(structure));
    } else if (auto added = add_structure(decoded.command, structure, coding, seen); !added) {
      added.error().error.field = fmt::format("PCF parameter {}", structure.id);
      added.error().error.offset = structure.offset;
      return tl::make_unexpected(std::move(added.error()));
    }
  }
  if (is_publication) {
    decoded.pcf = {pcf.header, std::move(data)};
  } else {
    decoded.body.label.format = formats::none;
  }
  return {};
}

Result<Spliced> encode_command(CommandMessage& message, Coding coding) {
  Spliced encoded{.label = message.pcf ? message.body.label : Label{std::string(formats::pcf), coding}};
  Pcf pcf{message.pcf ? message.pcf->header : Cfh{}};
  pcf.header.command = static_cast<std::int32_t>(message.command.verb);
  add_items(pcf, message.command, header_coding(encoded.label.coding));
  if (message.pcf) {
    std::ranges::move(message.pcf->parameters, std::back_inserter(pcf.parameters));
    encoded.body = message.body.data;
  } else if (message.command.verb == Verb::publish) {
    add_foreign_data(pcf, message, coding);
  }
  // Version 1 knows no byte strings.
  if (std::ranges::count(pcf.parameters, PcfType::byte_string, &PcfParameter::type) > 0 && !message.pcf)
    pcf.header.version = 2;
  PSGATE_TRY(encoded.headers, write_pcf(pcf, encoded.label.coding));
  return encoded;
}

Result<Response> decode_response(Payload message) {
  PSGATE_TRY(const Pcf pcf, read_pcf(message.data, message.label.coding));
  if (pcf.header.type != PcfType::response) return fail(Reason::cfh_type_error, "the MQCFH is not of a response");
  Response response{pcf.header.comp_code};
  if (response.completion != Completion::ok) response.problem = Error{pcf.header.reason_code};
  std::vector<Param> seen;
  for (const PcfParameter& structure : pcf.parameters) {
    if (response.problem && structure.type == PcfType::integer && structure.id == error_id) {
      response.problem->underlying = static_cast<Reason>(structure.integers.front());
    }
    if (!find_pcf_parameter(structure.id) || response.completion == Completion::failed) continue;
    if (!response.subscription) response.subscription = {.verb = Verb::reg_sub, .wildcards = Wildcards::characters};
    std::ignore = add_structure(*response.subscription, structure, message.label.coding, seen);
  }
  return response;
}

Result<Spliced> encode_response(const Response& response, Payload command, Coding coding) {
  Cfh sent;
  Reader(command.data, coding).structure(sent);
  Pcf pcf{{.type = PcfType::response,
           .command = sent.command,
           .comp_code = response.completion,
           .reason_code = response.reason()}};
  if (response.problem) add_problem(pcf, *response.problem, coding);
  if (response.subscription) add_items(pcf, *response.subscription, coding);
  PSGATE_TRY(Bytes bytes, write_pcf(pcf, coding));
  return Spliced{{command.label.format, coding}, std::move(bytes)};
}

}  // namespace psgate::codec::pcf_dialect
