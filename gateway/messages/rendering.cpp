#include "gateway/messages/rendering.hpp"

#include <boost/locale/encoding_utf.hpp>

#include "broker/queues/delays.hpp"
#include "codec/chain.hpp"
#include "codec/convert_message.hpp"
#include "codec/folder.hpp"
#include "codec/result.hpp"
#include "codec/writer.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/recent_renderings.hpp"

namespace psgate::gateway {
namespace {

// For an operator who looks at a message while it waits.
void show_delay(codec::Spliced& message, const broker::Entry& entry) {
  const broker::Delay& delay = *entry.content().delay;
  codec::Element folder{.name = "psgate_delay"};
  const auto add = [&](std::string name, std::string_view value) {
    if (!value.empty()) folder.children.push_back({std::move(name), std::string(value)});
  };
  add("Due", codec::view_of(entry.envelope.correl_id.bytes));
  add("Queue", delay.queue.queue);
  add("QMgr", delay.queue.q_mgr);
  add("Topic", delay.topic);
  add("CorrelId", codec::to_hex(codec::view_of(delay.envelope.correl_id.bytes)));
  message =
      codec::prepend_folders(std::array{codec::write_folder(folder)}, message.label.coding, message).value_or(message);
}

codec::Rendering rendering_of(const broker::Entry& entry, codec::Coding published, codec::PropertyControl properties) {
  const broker::Delivery& delivery = *entry.delivery;
  const broker::Style& style = *delivery.style;
  codec::Rendering rendering{
      .psprop = static_cast<codec::PsProp>(style.psprop),
      .properties = properties,
      .header_coding = style.queued ? codec::Coding{style.header_encoding, style.header_ccsid} : published,
      .topics = delivery.topics,
      .retained = delivery.retained,
      .inform_if_retained = style.inform_if_retained,
      .user_data = style.user_data};
  if (style.psformat != broker::PsFormat::as_published) {
    rendering.compat_dialect = style.psformat == broker::PsFormat::pcf ? codec::Dialect::pcf : codec::Dialect::rfh1;
  }
  if (style.include_stream)
    rendering.stream = delivery.stream.empty() ? broker::names::default_stream : delivery.stream;
  if (!style.sub_point.empty()) rendering.sub_point = style.sub_point;
  if (const std::int32_t level = entry.content().provenance.pub_level; level != broker::highest_level) {
    rendering.pub_level = level;
  }
  return rendering;
}

void describe_as_publication(codec::Md& md, const broker::Entry& entry, const std::string& q_mgr) {
  const broker::Delivery& delivery = *entry.delivery;
  const broker::Style& style = *delivery.style;
  md.report = md.feedback = 0;
  md.msg_type = codec::msg_types::datagram;
  if (style.queued || delivery.suppress_reply_to) {
    md.reply_to_q.clear();
    md.reply_to_q_mgr = style.queued ? q_mgr : "";
  }
  md.identity = {user_identifier_of(style.user), {}, style.appl_identity_data};
  std::ranges::copy(std::string_view(style.accounting_token).substr(0, 32), md.identity.accounting_token.begin());
  md.put = put_context(codec::appl_types::broker, q_mgr, entry.arrived);
  md.appl_origin_data.clear();
  md.grouping = {};
}

void render_delivery(Rendered& rendered, const broker::Broker& broker, const broker::Entry& entry,
                     codec::PropertyControl properties) {
  const codec::Label published = rendered.md.next;
  // On a shared queue it must look the same through every member.
  const broker::QueueManagerDefinition& q_mgr = broker.catalog().queue_manager();
  describe_as_publication(rendered.md, entry, entry.message->is_shared() ? q_mgr.group : q_mgr.name);
  static thread_local RecentRenderings recent;
  codec::Rendering rendering = rendering_of(entry, published.coding, properties);
  if (const codec::Spliced* known = recent.find(*entry.message, rendering)) {
    rendered.message = *known;
  } else if (auto message = codec::render_publication(original_of(entry, published), rendering)) {
    if (entry.message->use_count() > 1) recent.keep(*entry.message, std::move(rendering), *message);
    rendered.message = std::move(*message);
  } else {
    return broker.warn("a publication was delivered as it was published",
                       {message.error().reason, message.error().detail});
  }
  rendered.pub_ccsid = entry.delivery->style->pub_ccsid;
}

// One that was browsed with its properties and put again. Its reader must not find a header that it never had.
bool is_moved_plain_publication(codec::Payload message) {
  constexpr std::size_t first_folder = codec::Rfh2::fixed_size + sizeof(std::int32_t);
  if (message.label.format != codec::formats::rfh2 || message.data.size() < first_folder) return false;
  if (!message.data.substr(first_folder).starts_with("<mqps>")) return false;
  auto folders = codec::take_folders(message.data, message);
  if (folders) codec::apply_control(codec::PropertyControl::compatibility, *folders);
  return folders && folders->empty();
}

// The same goes for the dead letter of such a publication.
void hide_properties_behind_dlh(codec::Spliced& letter) {
  const auto first = codec::read_header(letter.body, 0, letter.label);
  if (!first) return;
  const codec::Payload original{first->next, letter.body.substr(first->end)};
  if (!is_moved_plain_publication(original)) return;
  const auto& header = std::get<codec::Dlh>(first->header);
  letter = codec::prepend(header, letter.label.coding, codec::without_properties(original)).value_or(letter);
}

bool starts_four_bytes(char byte) { return (byte & 0xF8) == 0xF0; }

std::string with_halves_as_references(std::string_view xml) {
  std::string spelt;
  while (!xml.empty()) {
    const std::string character(xml.substr(0, starts_four_bytes(xml.front()) ? 4 : 1));
    xml.remove_prefix(character.size());
    if (character.size() == 1) {
      spelt += character;
      continue;
    }
    for (const char16_t half : boost::locale::conv::utf_to_utf<char16_t>(character)) {
      spelt += fmt::format("&#x{:x};", unsigned{half});
    }
  }
  return spelt;
}

}  // namespace

void Rendered::replace(codec::Label label, codec::Bytes data) {
  const auto owned = std::make_shared<const codec::Bytes>(std::move(data));
  md.next = label;
  message = codec::Spliced::of({std::move(label), *owned});
  body_owner = owned;
}

void convert_for_subscription(Rendered& rendered) {
  if (rendered.pub_ccsid == 0) return;
  const codec::Label label = rendered.message.label;
  auto converted = codec::convert_message({label, rendered.message.joined()},
                                          {label.coding.encoding, std::exchange(rendered.pub_ccsid, 0)});
  rendered.replace(std::move(converted.label), std::move(converted.data));
}

Rendered render(const broker::Broker& broker, const broker::Entry& entry, codec::PropertyControl properties) {
  Rendered rendered = render_unconverted(broker, entry, properties);
  convert_for_subscription(rendered);
  return rendered;
}

Rendered render_unconverted(const broker::Broker& broker, const broker::Entry& entry,
                            codec::PropertyControl properties) {
  Rendered rendered{descriptor_of(entry, broker.scheduler().now()), {}, entry.message->content()};
  const codec::Payload stored{rendered.md.next, entry.content().data};
  rendered.message = codec::Spliced::of(stored);
  if (entry.delivery && entry.delivery->style) {
    render_delivery(rendered, broker, entry, properties);
  } else if (properties != codec::PropertyControl::all && stored.label.format == codec::Dlh::format &&
             !broker::is_held(entry)) {
    hide_properties_behind_dlh(rendered.message);
  } else if (properties == codec::PropertyControl::none ||
             (properties == codec::PropertyControl::compatibility && is_moved_plain_publication(stored))) {
    rendered.message = codec::without_properties(stored);
  } else if (broker::is_held(entry)) {
    show_delay(rendered.message, entry);
  }
  rendered.md.next = rendered.message.label;
  return rendered;
}

codec::CommandMessage original_of(const broker::Entry& entry, const codec::Label& label) {
  const codec::Payload stored{label, entry.content().data};
  if (entry.delivery && !entry.delivery->stream.empty()) {
    if (auto command = codec::decode_command(stored)) return std::move(*command);
  }
  return codec::bare_publication(stored);
}

void spell_for_jms(Rendered& rendered) {
  const codec::Spliced& message = rendered.message;
  if (std::ranges::none_of(message.headers, starts_four_bytes)) return;
  codec::Payload rest{message.label, message.headers};
  auto folders = codec::take_folders(message.headers, rest);
  if (!folders) return;
  for (codec::FolderText& folder : *folders) folder.xml = with_halves_as_references(folder.xml);
  codec::Spliced behind = codec::Spliced::of({rest.label, message.body});
  behind.headers = rest.data;
  rendered.message = codec::prepend_folders(*folders, message.label.coding, std::move(behind)).value_or(message);
  rendered.md.next = rendered.message.label;
}

void use_extension(Rendered& rendered, codec::Coding coding) {
  rendered.md.version = 1;
  if (rendered.md.grouping == codec::Grouping()) return;
  codec::Mde extension;
  extension.grouping = std::exchange(rendered.md.grouping, {});
  rendered.message = codec::prepend(extension, coding, rendered.message).value_or(rendered.message);
  rendered.md.next = rendered.message.label;
}

}  // namespace psgate::gateway
