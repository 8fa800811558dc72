// Commands and responses as the <psc> and <pscr> folders of an MQRFH2.
#include <algorithm>

#include "codec/appending.hpp"
#include "codec/folder.hpp"
#include "codec/in_full.hpp"
#include "codec/pubsub/dialects.hpp"

namespace psgate::codec::rfh2_dialect {
namespace {

constexpr std::string_view completion_words[] = {"ok", "warning", "error"};

const FolderText* find_folder(const std::vector<FolderText>& folders, std::string_view name) {
  const auto found = std::ranges::find(folders, name, folder_name);
  return found == folders.end() ? nullptr : &*found;
}

Checked<Verb> read_verb(const Element& psc) {
  const Element* command = psc.child("Command");
  if (!command) return fail(Reason::rfh_command_error, "<psc> has no <Command>");
  const auto verb = find_verb(trim_space(command->value));
  if (verb && has_verb(*verb)) return *verb;
  Problem problem(Error{Reason::rfh_command_error, fmt::format("{} is not a <psc> command", quoted(command->value))});
  problem.value = command->value;
  return tl::make_unexpected(std::move(problem));
}

Checked<void> add_element(Command& command, Element&& element) {
  const Parameter* known = find_psc_parameter(element.name);
  const bool is_value = element.children.empty();
  if (known && is_value) return add_item(command, {known, std::move(element.value)}, Dialect::rfh2);
  if (command.verb == Verb::publish && is_value && element.name != "Command") {
    command.extensions.push_back({element.name, element.value});
    return {};
  }
  Problem problem(element.name == "Command"
                      ? Error{Reason::rfh_duplicate_parm, "<Command> comes twice"}
                      : Error{Reason::rfh_parm_error, fmt::format("{} is not a parameter", quoted(element.name))});
  problem.unknown_name = element.name;
  return tl::make_unexpected(std::move(problem));
}

Checked<void> read_psc(const FolderText& folder, Command& command) {
  PSGATE_TRY(auto&& psc, parse_folder(folder));
  PSGATE_TRY(command.verb, read_verb(psc));
  const Element* verb = psc.child("Command");
  for (Element& element : psc.children) {
    if (&element != verb) PSGATE_CHECK(add_element(command, std::move(element)));
  }
  return {};
}

FolderText write_psc(const Command& command) {
  FolderText psc;
  psc.xml.reserve(usual_command_bytes);
  psc.xml.append("<psc><Command>").append(word_of(command.verb)).append("</Command>");
  visit_items(command, Dialect::rfh2, [&](const Parameter& known, const ValueView& value) {
    std::string digits;
    if (!known.psc.empty()) append_value_element(psc.xml, known.psc, text_of(value, digits));
  });
  for (const auto& [name, value] : command.extensions) append_value_element(psc.xml, name, value);
  psc.xml += "</psc>";
  return psc;
}

Element write_problem(const Problem& problem) {
  Element group{.name = "Response", .children = {{"Reason", std::to_string(static_cast<int>(problem.error.reason))}}};
  const std::string name = problem.parameter      ? std::string(parameter(*problem.parameter).psc)
                           : problem.unknown_name ? text_of(*problem.unknown_name)
                           : problem.value        ? "Command"
                                                  : "";
  if (!name.empty()) group.children.push_back({name, problem.value ? text_of(*problem.value) : ""});
  return group;
}

}  // namespace

Checked<void> decode_command(const Payload& message, CommandMessage& decoded) {
  decoded.body = message;
  PSGATE_TRY(decoded.folders, take_folders_in_full(message.data, decoded.body));
  const FolderText* psc = find_folder(decoded.folders, "psc");
  if (!psc) {
    for (const FolderText& folder : decoded.folders) PSGATE_CHECK(parse_folder(folder));
    return tl::make_unexpected(
        Error{Reason::rfh_command_error, "there is no <psc> folder", "MQRFH2.NameValueData", Rfh2::fixed_size});
  }
  auto read = read_psc(*psc, decoded.command);
  if (!read) {
    read.error().error.field = "MQRFH2.NameValueData";
    if (!read.error().error.offset) read.error().error.offset = psc->offset;
  }
  return read;
}

Result<Spliced> encode_command(CommandMessage& message, Coding coding) {
  std::vector<FolderText>& folders = message.folders;
  add_pairs_to_folders(message.command, folders);
  folders.insert(folders.begin(), write_psc(message.command));
  return folders_and_data_of(message, coding);
}

Result<Response> decode_response(Payload message) {
  Payload rest = message;
  PSGATE_TRY(const auto folders, take_folders(message.data, rest));
  const FolderText* folder = find_folder(folders, "pscr");
  if (!folder) return fail(Reason::rfh_parm_missing, "a response needs a <pscr> folder");
  PSGATE_TRY(const Element pscr, parse_folder(*folder));

  const Element* completion = pscr.child("Completion");
  const auto* word = std::ranges::find(completion_words, completion ? completion->value : "");
  if (word == std::end(completion_words))
    return fail(Reason::rfh_parm_error, "<Completion> is not ok, warning or error");
  Response response{static_cast<Completion>(word - completion_words)};
  if (response.completion != Completion::ok) {
    const Element* group = pscr.child("Response");
    const Element* reason = group ? group->child("Reason") : nullptr;
    const auto number = reason ? parse_number<std::int32_t>(reason->value) : std::nullopt;
    if (!number) return fail(Reason::rfh_parm_missing, "the response has no number in <Response><Reason>");
    response.problem = Error{static_cast<Reason>(*number)};
  }
  if (const FolderText* psc = find_folder(folders, "psc"); psc && response.completion != Completion::failed) {
    if (!read_psc(*psc, response.subscription.emplace())) response.subscription.reset();
  }
  return response;
}

Result<Spliced> encode_response(const Response& response, Payload command, Coding coding) {
  const std::string_view word = completion_words[static_cast<std::size_t>(response.completion)];
  Element pscr{.name = "pscr", .children = {{"Completion", std::string(word)}}};
  if (response.problem) pscr.children.push_back(write_problem(*response.problem));

  std::vector<FolderText> folders = {write_folder(pscr)};
  if (response.subscription) {
    folders.push_back(write_psc(*response.subscription));
  } else if (response.problem) {
    // A <psc> that cannot be parsed is left out, or the response could not be parsed either.
    const auto sent = take_folders(command.data, command).value_or(std::vector<FolderText>());
    if (const FolderText* psc = find_folder(sent, "psc"); psc && parse_folder(*psc)) folders.push_back(*psc);
  }
  return prepend_folders(folders, coding, {.label = {.coding = coding}});
}

}  // namespace psgate::codec::rfh2_dialect
