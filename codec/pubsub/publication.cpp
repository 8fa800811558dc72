#include "codec/pubsub/publication.hpp"

#include <fmt/format.h>

#include "codec/appending.hpp"
#include "codec/header_walk.hpp"
#include "codec/pubsub/dialects.hpp"

namespace psgate::codec {
namespace {

void append_typed(std::string& xml, std::string_view name, std::string_view type, std::int32_t value) {
  xml.append("<").append(name).append(" dt='").append(type).append("'>");
  xml.append(std::to_string(value)).append("</").append(name).append(">");
}

FolderText write_mqps(const Command& command, const Rendering& rendering) {
  FolderText mqps;
  mqps.xml.reserve(usual_command_bytes);
  mqps.xml += "<mqps>";
  for (const std::string& topic : rendering.topics) append_value_element(mqps.xml, "Top", topic);
  if (!rendering.user_data.empty()) append_value_element(mqps.xml, "Sud", rendering.user_data);
  if (rendering.retained) append_typed(mqps.xml, "Ret", "boolean", 1);
  if (command.pub_options != 0) append_typed(mqps.xml, "Pub", "i4", command.pub_options);
  if (rendering.pub_level) append_typed(mqps.xml, "Pbl", "i4", *rendering.pub_level);
  mqps.xml += "</mqps>";
  return mqps;
}

FolderText write_mqpse(const Command& command) {
  FolderText mqpse{"<mqpse>"};
  if (command.pub_time) append_value_element(mqpse.xml, "Pts", *command.pub_time);
  if (command.seq_num) append_typed(mqpse.xml, "Seq", "i4", *command.seq_num);
  mqpse.xml += "</mqpse>";
  return mqpse;
}

// The command's own facts, as the properties that a V7 subscriber expects.
void add_pubsub_properties(CommandMessage& publication, const Rendering& rendering) {
  Command& command = publication.command;
  // A message that is published again must not keep those of its last delivery.
  std::erase_if(publication.folders, [](const FolderText& folder) { return folder_name(folder).starts_with("mqps"); });
  publication.folders.push_back(write_mqps(command, rendering));
  if (command.pub_time || command.seq_num) publication.folders.push_back(write_mqpse(command));
  command.user_pairs.clear();
  add_pairs_to_folders(command, publication.folders);
}

Result<Spliced> render_without_command(CommandMessage& publication, const Rendering& rendering) {
  if (rendering.psprop == PsProp::msgprop) add_pubsub_properties(publication, rendering);
  apply_control(rendering.properties, publication.folders);
  return folders_and_data_of(publication, header_coding(rendering.header_coding));
}

Result<Spliced> render_with_command(CommandMessage& publication, const Rendering& rendering) {
  publication.dialect = rendering.psprop == PsProp::rfh2
                            ? Dialect::rfh2
                            : rendering.compat_dialect.value_or(publication.pcf ? Dialect::pcf : Dialect::rfh1);
  Command& command = publication.command;
  if (command.has(reg_options::anonymous)) command.q_name = command.q_mgr_name = std::nullopt;
  command.reg_options = 0;
  // No application can send such a command. What the broker says of itself always has its options, as in V6.
  const bool is_brokers_own =
      publication.pcf && !command.topics.empty() && is_reserved_topic(command.topics.front(), Dialect::pcf);
  if (!is_brokers_own) command.pub_options = 0;
  if (rendering.retained && rendering.inform_if_retained) command.pub_options |= pub_options::is_retained;
  if (is_brokers_own && command.pub_options == 0 && publication.dialect == Dialect::pcf) {
    std::vector<PcfParameter>& data = publication.pcf->parameters;
    data.insert(data.begin(), PcfParameter::of(parameter(Param::pub_options).pcf, 0));
  }
  command.topics = rendering.topics;
  command.sub_point = rendering.sub_point;
  if (rendering.stream) command.stream = rendering.stream;

  if (rendering.properties == PropertyControl::none) {
    std::erase_if(publication.folders, holds_properties);
    if (publication.dialect == Dialect::rfh2) {  // There these would become properties.
      command.user_pairs.clear();
      command.data.clear();
    }
  }
  return encode_in_place(publication, rendering.header_coding);
}

// PCF has no body: its data rides as parameters.
Result<std::string> text_of(const Pcf& pcf, Coding coding) {
  std::vector<std::string> pieces;
  for (const PcfParameter& data : pcf.parameters) {
    for (const std::int64_t integer : data.integers) pieces.push_back(std::to_string(integer));
    for (const Bytes& text : data.strings) {
      PSGATE_TRY(pieces.emplace_back(), data.holds_text() ? decode_text(text, data.text_coding(coding)) : text);
    }
  }
  return fmt::to_string(fmt::join(pieces, " "));
}

}  // namespace

Result<std::string> plain_body(const CommandMessage& message) {
  if (message.pcf) return text_of(*message.pcf, message.body.label.coding);
  const auto [label, data] = after_headers(message.body);
  if (is_pcf(label.format)) {
    PSGATE_TRY(const Pcf pcf, read_pcf(data, label.coding));
    return text_of(pcf, label.coding);
  }
  return is_text(label.format) ? decode_text(data, label.coding) : std::string(data);
}

CommandMessage bare_publication(Payload message) {
  CommandMessage publication{.body = message};
  take_application_folders(message.data, publication);
  return publication;
}

Result<Spliced> render_publication(CommandMessage publication, const Rendering& rendering) {
  const bool has_command = rendering.psprop == PsProp::compat || rendering.psprop == PsProp::rfh2;
  return has_command ? render_with_command(publication, rendering) : render_without_command(publication, rendering);
}

}  // namespace psgate::codec
