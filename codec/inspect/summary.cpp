// What a message means, in plain words.
#include <fmt/format.h>

#include <algorithm>

#include "codec/headers.hpp"
#include "codec/inspect/parts.hpp"
#include "codec/pubsub/parameters.hpp"
#include "codec/pubsub/response.hpp"

namespace psgate::codec::inspect {
namespace {

// "MQRC_Q_FULL (2053)".
std::string named_number(const Part& part, std::string_view name) {
  const Field* field = find_field(part, name);
  if (field == nullptr) return "unknown";
  const auto number = std::get<std::int64_t>(field->value);
  return field->meaning.empty() ? std::to_string(number) : fmt::format("{} ({})", field->meaning, number);
}

const Element* find_folder(const Part& part, std::string_view name) {
  if (!part.folders) return nullptr;
  const auto found = std::ranges::find_if(
      *part.folders, [&](const Folder& folder) { return folder.root && folder.root->name == name; });
  return found == part.folders->end() ? nullptr : &*found->root;
}

std::string property(const Part& part, std::string_view folder, std::string_view name) {
  if (!part.folders) return {};
  for (const Folder& candidate : *part.folders) {
    const Element* root = candidate.readable();
    if (const Element* found = root != nullptr && root->name == folder ? root->child(name) : nullptr)
      return found->value;
  }
  return {};
}

std::string queue_at(const std::string& queue, const std::string& q_mgr) {
  return q_mgr.empty() ? "queue " + queue : fmt::format("queue {} at {}", queue, q_mgr);
}

enum class Role { none, command, response };

Role role_of(const Part& part) {
  if (part.pairs) {
    const auto first =
        std::ranges::find_if(*part.pairs, [](const NameValue& pair) { return pair.name.starts_with("MQPS"); });
    return first == part.pairs->end() ? Role::none : first->name == "MQPSCompCode" ? Role::response : Role::command;
  }
  if (part.folders)
    return find_folder(part, "pscr") != nullptr  ? Role::response
           : find_folder(part, "psc") != nullptr ? Role::command
                                                 : Role::none;
  if (part.type != part_types::pcf || word_of(static_cast<Verb>(value_in<std::int64_t>(part, "Command"))).empty())
    return Role::none;
  return value_in<std::int64_t>(part, "Type") == static_cast<int>(PcfType::response) ? Role::response : Role::command;
}

std::string in_words(const Command& command, const std::optional<Md>& md) {
  std::vector<std::string> quoted_topics(command.topics.size());
  std::ranges::transform(command.topics, quoted_topics.begin(), codec::quoted);
  const std::string topics = quoted_topics.empty() ? command.sub_name ? "the named subscription's topic" : "all topics"
                                                   : fmt::to_string(fmt::join(quoted_topics, " and "));
  const std::string queue = command.q_name.value_or(md ? md->reply_to_q : "");
  const std::string who = queue.empty() ? "its reply queue" : queue_at(queue, command.q_mgr_name.value_or(""));
  const std::string_view patterns[] = {"delete the retained publications on {1}",
                                       "deregister {0} as a publisher on {1}",
                                       "unsubscribe {0} from {1}",
                                       "publish on {1}",
                                       "register {0} as a publisher on {1}",
                                       "subscribe {0} to {1}",
                                       "send {0} the retained publications on {1}"};
  std::string words = fmt::format(
      fmt::runtime(patterns[static_cast<int>(command.verb) - static_cast<int>(Verb::delete_pub)]), who, topics);
  const auto add = [&](std::string_view lead, const std::optional<std::string>& value) {
    if (value && !value->empty()) words += fmt::format(", {} {}", lead, codec::quoted(*value));
  };
  add("in stream", command.stream);
  add("at subscription point", command.sub_point);
  add("under the name", command.sub_name);
  add("where", command.filter);
  if (command.seq_num) words += fmt::format(", as number {}", *command.seq_num);
  for (const auto& [options, bits] :
       {std::pair(Param::reg_options, command.reg_options), std::pair(Param::pub_options, command.pub_options),
        std::pair(Param::del_options, command.del_options)}) {
    if (bits != 0) words += ", with " + describe_options(options, bits);
  }
  return words;
}

// A delivery need not be a sound command: PCF has no topic if the subscriber takes that as a property, or not at all.
bool is_delivery(const Inspection& inspection, const Command& command) {
  const std::optional<Md>& md = inspection.source.md;
  return command.verb == Verb::publish && command.topics.empty() && md && md->put.appl_type == appl_types::broker;
}

void add_command(Inspection& inspection, const Part& part, const Payload& payload) {
  auto decoded = decode_valid_command(payload);
  const std::optional<Problem> problem = decoded ? std::nullopt : std::optional<Problem>(decoded.error());
  if (problem) decoded = decode_command(payload);  // One that breaks a rule can still be described.
  if (problem && decoded && is_delivery(inspection, decoded->command)) {
    return inspection.summary.push_back(
        fmt::format("A publication in {}, as a broker delivers it to a subscriber.", name_of(decoded->dialect)));
  }
  if (decoded) {
    inspection.command = decoded->command;
    inspection.summary.push_back(fmt::format("{} {}: {}.", name_of(decoded->dialect), word_of(decoded->command.verb),
                                             in_words(decoded->command, inspection.source.md)));
    if ((decoded->command.pub_options & pub_options::is_retained) != 0) return;  // From a broker, then, not to one.
  }
  if (!problem || !inspection.faults.empty()) return;
  Error error = problem->error;
  error.offset = error.offset ? part.offset + *error.offset : part.rest.offset;
  if (error.field.empty()) error.field = problem->parameter ? parameter(*problem->parameter).display_name() : part.type;
  inspection.faults.push_back(
      {.error = std::move(error), .cause = "the structures are sound, but a broker refuses this command"});
}

void add_response(Inspection& inspection, const Payload& payload) {
  const auto response = decode_response(payload);
  if (!response) return inspection.warnings.push_back("the response is incomplete: " + response.error().detail);
  const std::string outcome = response->completion == Completion::ok ? "succeeded"
                              : response->completion == Completion::warning
                                  ? "ran with the warning " + describe(response->reason())
                                  : "failed with " + describe(response->reason());
  inspection.summary.push_back(fmt::format("{} response: the command {}.", name_of(*inspection.dialect), outcome));
}

std::string describe_other(const Part& part) {
  const auto text = [&](std::string_view field) { return value_in<std::string>(part, field); };
  if (part.type == Dlh::name) {
    return fmt::format("A dead letter for {}: {}.", queue_at(text("DestQName"), text("DestQMgrName")),
                       named_number(part, "Reason"));
  }
  if (part.type == Xqh::name)
    return fmt::format("On its way to {}.", queue_at(text("RemoteQName"), text("RemoteQMgrName")));
  if (part.type == Tm::name)
    return fmt::format("A trigger: start {} for queue {}.", codec::quoted(text("ApplId")), text("QName"));
  if (part.type == part_types::pcf) {
    return fmt::format("PCF of type {}: {}, reason {}.", named_number(part, "Type"), named_number(part, "Command"),
                       named_number(part, "Reason"));
  }
  if (const std::string topic = property(part, "mqps", "Top"); !topic.empty())
    return fmt::format("A publication on {}.", codec::quoted(topic));
  const std::string domain = property(part, "mcd", "Msd"), destination = property(part, "jms", "Dst");
  if (!domain.starts_with("jms_")) return {};
  return fmt::format("A JMS {} message{}.", domain.substr(4), destination.empty() ? "" : " for " + destination);
}

}  // namespace

void summarize(Inspection& inspection) {
  for (const Part& part : inspection.parts) {
    const Role role = inspection.dialect ? Role::none : role_of(part);
    const Payload payload{part.label, ByteView(inspection.source.data).substr(part.offset)};
    if (role == Role::none) {
      const bool is_published_pcf = inspection.command && part.type == part_types::pcf;
      if (std::string line = describe_other(part); !line.empty() && !is_published_pcf)
        inspection.summary.push_back(std::move(line));
      continue;
    }
    inspection.dialect = dialect_of(part.label.format).value_or(Dialect::pcf);
    role == Role::command ? add_command(inspection, part, payload) : add_response(inspection, payload);
  }
  if (!inspection.dialect && inspection.faults.empty() && !inspection.source.fault) {
    inspection.summary.emplace_back("It holds no publish/subscribe command.");
  }
}

}  // namespace psgate::codec::inspect
