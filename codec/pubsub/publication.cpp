#include "codec/pubsub/publication.hpp"

#include <fmt/format.h>

#include "codec/chain.hpp"
#include "codec/pubsub/dialects.hpp"

namespace psgate::codec {
namespace {

Element typed(std::string name, std::string_view type, std::int32_t value) {
  return {std::move(name), std::to_string(value), {{"dt", std::string(type)}}};
}

// The command's own facts, as the properties that a V7 subscriber expects.
void add_pubsub_properties(CommandMessage& publication, const Rendering& rendering) {
  Command& command = publication.command;
  Element mqps{"mqps"};
  for (const std::string& topic : rendering.topics) mqps.children.push_back({"Top", topic});
  if (!rendering.user_data.empty()) mqps.children.push_back({"Sud", rendering.user_data});
  if (rendering.retained) mqps.children.push_back(typed("Ret", "boolean", 1));
  if (command.pub_options != 0) mqps.children.push_back(typed("Pub", "i4", command.pub_options));
  if (rendering.pub_level) mqps.children.push_back(typed("Pbl", "i4", *rendering.pub_level));
  Element mqpse{"mqpse"};
  if (command.pub_time) mqpse.children.push_back({"Pts", *command.pub_time});
  if (command.seq_num) mqpse.children.push_back(typed("Seq", "i4", *command.seq_num));

  // A message that is published again must not keep those of its last delivery.
  std::erase_if(publication.folders, [](const FolderText& folder) { return folder_name(folder).starts_with("mqps"); });
  publication.folders.push_back(write_folder(mqps));
  if (!mqpse.children.empty()) publication.folders.push_back(write_folder(mqpse));
  command.user_pairs.clear();
  publication.folders = folders_with_pairs(publication);
}

Result<Spliced> render_without_command(CommandMessage& publication, const Rendering& rendering) {
  if (rendering.psprop == PsProp::msgprop) add_pubsub_properties(publication, rendering);
  apply_control(rendering.properties, publication.folders);
  PSGATE_TRY(Spliced data, data_of(publication));
  return prepend_folders(publication.folders, header_coding(rendering.header_coding), std::move(data));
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
  return encode_command(std::move(publication), rendering.header_coding);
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
  const auto [label, data] = read_chain(message.body).body;
  if (is_pcf(label.format)) {
    PSGATE_TRY(const Pcf pcf, read_pcf(data, label.coding));
    return text_of(pcf, label.coding);
  }
  return is_text(label.format) ? decode_text(data, label.coding) : std::string(data);
}

CommandMessage bare_publication(Payload message) {
  CommandMessage publication{.body = message};
  if (auto folders = take_folders(message.data, publication.body)) publication.folders = std::move(*folders);
  std::erase_if(publication.folders, [](const FolderText& folder) { return folder_name(folder) == "psc"; });
  return publication;
}

Result<Spliced> render_publication(CommandMessage publication, const Rendering& rendering) {
  const bool has_command = rendering.psprop == PsProp::compat || rendering.psprop == PsProp::rfh2;
  return has_command ? render_with_command(publication, rendering) : render_without_command(publication, rendering);
}

}  // namespace psgate::codec
