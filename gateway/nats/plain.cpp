#include "gateway/nats/plain.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "broker/objects/attributes.hpp"
#include "codec/chain.hpp"
#include "codec/salvaged_folder.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/rendering.hpp"
#include "gateway/nats/percent.hpp"

namespace psgate::gateway::nats {
namespace {

constexpr const char *origin_header = "MQ-Origin", *format_header = "MQ-Format", *persistence_header = "MQ-Persistence";
constexpr const char *correl_id_header = "MQ-CorrelId", *reply_to_q_header = "MQ-ReplyToQ";
constexpr const char* reply_to_q_mgr_header = "MQ-ReplyToQMgr";
constexpr std::size_t most_properties = 1000;
constexpr const char* overflow_property = "psgate_more_headers";

bool is_reserved(std::string_view name) {
  return boost::istarts_with(name, "MQ-") || boost::istarts_with(name, "Nats-") || boost::istarts_with(name, "Nmqtt-");
}

// NATS's client libraries take a message with no data and a header called Status for a word from the server.
std::string header_name(std::string_view property, bool has_data) {
  std::string name;
  for (const char character : percent_encode(property, " :")) {
    name += static_cast<unsigned char>(character) < 0x80 ? std::string(1, character) : percent_escape(character);
  }
  const bool is_misleading = is_reserved(name) || (!has_data && name == "Status");
  return is_misleading ? percent_escape(name.front()) + name.substr(1) : name;
}

// NATS trims blanks from both ends.
std::string header_value(std::string_view text) {
  std::string value = percent_encode(text);
  if (value.ends_with(' ')) value.replace(value.size() - 1, 1, percent_escape(' '));
  if (value.starts_with(' ')) value.replace(0, 1, percent_escape(' '));
  return value;
}

// False once the names have used up the room. Each repeats those of its groups, so they can far outgrow the folder.
bool add_properties(Message& message, const codec::Element& group, std::string& name, std::size_t& room) {
  const std::size_t prefix_size = name.size();
  for (const codec::Element& child : group.children) {
    name.resize(prefix_size);
    name += codec::unescape_property_name(child.name);
    if (!child.children.empty()) {
      name += '.';
      if (!add_properties(message, child, name, room)) return false;
    } else if (!child.is_null() && !name.empty()) {
      if (name.size() > room) return false;
      room -= name.size();
      message.headers.emplace_back(header_name(name, !message.data.empty()), header_value(child.value));
    }
  }
  return true;
}

// Headers beyond the limit are kept as lines of one property, which costs its readers no more than its size.
codec::Element folder_of(const Message& message) {
  codec::Element usr{"usr"};
  std::string overflow;
  for (const auto& [name, value] : message.headers) {
    if (is_reserved(name)) continue;
    if (usr.children.size() < most_properties) {
      usr.children.push_back({codec::escape_property_name(percent_decode(name)), percent_decode(value)});
    } else {
      overflow.append(overflow.empty() ? "" : "\n").append(name).append(": ").append(value);
    }
  }
  if (!overflow.empty()) usr.children.push_back({overflow_property, std::move(overflow)});
  return usr;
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

std::optional<Message> plain_copy(const broker::Broker& broker, const broker::Entry& publication,
                                  std::size_t max_payload) {
  const codec::Md md = descriptor_of(publication, broker.scheduler().now());
  const codec::CommandMessage original = original_of(publication, md.next);
  const codec::Payload body = codec::read_chain(original.body).body;
  auto converted = codec::plain_body(original);
  const bool is_text =
      converted && (original.pcf || codec::is_text(body.label.format) || codec::is_pcf(body.label.format));
  Message message{
      .headers = {{origin_header, broker.catalog().queue_manager().name},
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
  std::size_t room = max_payload;
  for (const codec::FolderText& text : codec::folders_with_pairs(original)) {
    const codec::Element folder = codec::salvage_folder(text).root;
    std::string prefix = folder.name == "usr" ? "" : folder.name + ".";
    if (!add_properties(message, folder, prefix, room)) return std::nullopt;
  }
  if (message.size() > max_payload) return std::nullopt;
  return message;
}

bool is_plain_copy(const Message& message) { return message.header(origin_header) != nullptr; }

broker::Draft draft_of(const broker::Broker& broker, const Message& message, broker::Provenance provenance) {
  const std::string format = value_of(message, format_header);
  const bool is_text = (format.empty() || format == codec::formats::string) && ccsid::is_valid_utf8(message.data);
  codec::Spliced data =
      codec::Spliced::of({{std::string(is_text ? codec::formats::string : codec::formats::none)}, message.data});
  if (const codec::Element usr = folder_of(message); !usr.children.empty())
    data = codec::prepend_folders(std::array{codec::write_folder(usr)}, {}, data).value_or(data);

  codec::Md md{.next = data.label,
               .persistence = value_of(message, persistence_header) == "0" ? 0 : 1,
               .reply_to_q = name_in(message, reply_to_q_header),
               .reply_to_q_mgr = name_in(message, reply_to_q_mgr_header),
               .identity = {user_identifier_of(provenance.principal.user)},
               .put = put_context(codec::appl_types::unix_program, "NATS", broker.scheduler().now())};
  std::ranges::copy(codec::from_hex(value_of(message, correl_id_header)).value_or("").substr(0, md.correl_id.size()),
                    md.correl_id.begin());
  return gateway::draft_of(md, data.joined(), std::move(provenance), broker.scheduler().now());
}

}  // namespace psgate::gateway::nats
