#include "gateway/nats/plain.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "broker/objects/attributes.hpp"
#include "codec/chain.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/rendering.hpp"
#include "gateway/nats/percent.hpp"

namespace psgate::gateway::nats {
namespace {

constexpr const char *origin_header = "MQ-Origin", *format_header = "MQ-Format", *persistence_header = "MQ-Persistence";
constexpr const char *correl_id_header = "MQ-CorrelId", *reply_to_q_header = "MQ-ReplyToQ";
constexpr const char* reply_to_q_mgr_header = "MQ-ReplyToQMgr";

bool is_reserved(std::string_view name) {
  return boost::istarts_with(name, "MQ-") || boost::istarts_with(name, "Nats-") ||
         boost::istarts_with(name, "Nmqtt-") || boost::iequals(name, "Status") || boost::iequals(name, "Description");
}

std::string header_name(std::string_view property) {
  std::string name;
  for (const char character : percent_encode(property, " :")) {
    name += static_cast<unsigned char>(character) < 0x80 ? std::string(1, character) : percent_escape(character);
  }
  return is_reserved(name) ? percent_escape(name.front()) + name.substr(1) : name;
}

// NATS trims blanks from both ends.
std::string header_value(std::string_view text) {
  std::string value = percent_encode(text);
  if (value.ends_with(' ')) value.replace(value.size() - 1, 1, percent_escape(' '));
  if (value.starts_with(' ')) value.replace(0, 1, percent_escape(' '));
  return value;
}

void add_properties(Message& message, const codec::Element& group, const std::string& prefix) {
  for (const codec::Element& child : group.children) {
    const std::string name = prefix + codec::unescape_property_name(child.name);
    if (!child.children.empty()) {
      add_properties(message, child, name + ".");
    } else if (!child.is_null() && !name.empty()) {
      message.headers.emplace_back(header_name(name), header_value(child.value));
    }
  }
}

std::string value_of(const Message& message, const char* header) {
  const std::string* value = message.header(header);
  return value != nullptr ? percent_decode(*value) : "";
}

std::string name_in(const Message& message, const char* header) {
  const std::string name = value_of(message, header);
  return broker::is_valid_name(name) ? name : "";
}

}  // namespace

Message plain_copy(const broker::Broker& broker, const broker::Entry& publication) {
  const codec::Md md = descriptor_of(publication, broker.scheduler.now());
  const codec::CommandMessage original = original_of(publication, md.next);
  const codec::Payload body = codec::read_chain(original.body).body;
  auto converted = codec::plain_body(original);
  const bool is_text =
      converted && (original.pcf || codec::is_text(body.label.format) || codec::is_pcf(body.label.format));
  Message message{
      .headers = {{origin_header, broker.catalog.queue_manager().name},
                  // No stream has this name, so none stores the message.
                  {"Nats-Expected-Stream", "-"},
                  {"MQ-MsgId", codec::to_hex(codec::view_of(md.msg_id))},
                  {format_header, is_text                                   ? "MQSTR"
                                  : converted && !body.label.format.empty() ? header_value(body.label.format)
                                                                            : "NONE"},
                  {persistence_header, std::to_string(md.persistence)}},
      .data = converted ? std::move(*converted) : std::string(body.data)};
  if (md.correl_id != codec::Id())
    message.headers.emplace_back(correl_id_header, codec::to_hex(codec::view_of(md.correl_id)));
  // A command's ReplyToQ is for the broker's response; its publisher names its own address in the command.
  const bool by_command = !publication.delivery->stream.empty();
  const bool is_hidden =
      by_command ? original.command.has(codec::reg_options::anonymous) : publication.delivery->suppress_reply_to;
  if (const std::string queue = by_command ? original.command.q_name.value_or("") : md.reply_to_q;
      !queue.empty() && !is_hidden) {
    message.headers.emplace_back(reply_to_q_header, header_value(queue));
    message.headers.emplace_back(
        reply_to_q_mgr_header,
        header_value(by_command ? original.command.q_mgr_name.value_or(md.reply_to_q_mgr) : md.reply_to_q_mgr));
  }
  for (const codec::FolderText& text : codec::folders_with_pairs(original)) {
    if (const auto folder = codec::parse_folder(text))
      add_properties(message, *folder, folder->name == "usr" ? "" : folder->name + ".");
  }
  return message;
}

bool is_plain_copy(const Message& message) { return message.header(origin_header) != nullptr; }

broker::Draft draft_of(const broker::Broker& broker, const Message& message, broker::Provenance provenance) {
  const std::string format = value_of(message, format_header);
  const bool is_text = (format.empty() || format == codec::formats::string) && ccsid::is_valid_utf8(message.data);
  codec::Spliced data =
      codec::Spliced::of({{std::string(is_text ? codec::formats::string : codec::formats::none)}, message.data});
  codec::Element usr{"usr"};
  for (const auto& [name, value] : message.headers) {
    if (!is_reserved(name))
      usr.children.push_back({codec::escape_property_name(percent_decode(name)), percent_decode(value)});
  }
  if (!usr.children.empty())
    data = codec::prepend_folders(std::array{codec::write_folder(usr)}, {}, data).value_or(data);

  codec::Md md{.next = data.label,
               .persistence = value_of(message, persistence_header) == "0" ? 0 : 1,
               .reply_to_q = name_in(message, reply_to_q_header),
               .reply_to_q_mgr = name_in(message, reply_to_q_mgr_header),
               .identity = {ccsid::cut(provenance.principal.user, ccsid::utf8, 12)},
               .put = put_context(codec::appl_types::unix_program, "NATS", broker.scheduler.now())};
  std::ranges::copy(codec::from_hex(value_of(message, correl_id_header)).value_or("").substr(0, md.correl_id.size()),
                    md.correl_id.begin());
  return gateway::draft_of(md, data.joined(), std::move(provenance), broker.scheduler.now());
}

}  // namespace psgate::gateway::nats
