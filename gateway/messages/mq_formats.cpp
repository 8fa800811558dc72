#include "gateway/messages/mq_formats.hpp"

#include "codec/chain.hpp"
#include "codec/header_walk.hpp"
#include "codec/writer.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/fields/parts.hpp"
#include "gateway/messages/properties.hpp"
#include "gateway/messages/rendering.hpp"
#include "gateway/messages/validation.hpp"

namespace psgate::gateway {
namespace {

// Every field's text came from a field of the same width, so only one that was not ASCII can need cutting.
constexpr codec::Coding own_coding{codec::encodings::big_endian, codec::ccsids::utf8};

codec::Bytes write_own(const auto& structure) {
  codec::Writer writer(own_coding, codec::Writer::Overflow::cut);
  writer.structure(structure);
  return writer.finish().value();
}

codec::PutContext own_context(const broker::Broker& broker) {
  return put_context(codec::appl_types::queue_manager, broker.catalog().queue_manager().name, broker.scheduler().now());
}

// The message behind a header, expiring when the original does. Where it now is, it has neither arrived nor can it be
// delivered.
template <class Header>
broker::Draft wrap(const broker::Broker& broker, const broker::Entry& entry, Rendered rendered, const Header& header) {
  rendered.md.next = {std::string(Header::format), own_coding};
  broker::Draft draft = draft_of(rendered.md, write_own(header) + rendered.message.joined(), entry.content().provenance,
                                 broker.scheduler().now());
  draft.envelope.expires = entry.envelope.expires;
  draft.envelope.report_arrival = draft.envelope.report_delivery = false;
  return draft;
}

// JMS takes a message that is labelled MQHRF2 and has no such header for a damaged one.
codec::Label label_behind_properties(const Rendered& original) {
  codec::Label label = original.md.next;
  if (label.format != codec::Rfh2::format) return label;
  const codec::Bytes data = original.message.joined();
  for (const codec::Link& link : codec::read_chain({label, data}).links) {
    if (label.format == codec::Rfh2::format) label = link.next;
  }
  return label;
}

codec::Bytes report_data(const Rendered& original, std::int32_t option) {
  constexpr std::size_t sample_size = 100;
  const bool with_data = (original.md.report & (option << 1)) != 0;
  const bool with_full_data = (original.md.report & (option << 2)) != 0;
  if (!with_data) return {};
  codec::Bytes data = original.message.joined();
  if (!with_full_data) {
    const std::size_t body_size = codec::after_headers({original.md.next, data}).data.size();
    data.resize(data.size() - body_size + std::min(body_size, sample_size));
  }
  return data;
}

}  // namespace

broker::AddressedDraft make_report(const broker::Broker& broker, const broker::Entry& entry, std::int32_t option,
                                   std::int32_t feedback) {
  using namespace codec::report_options;
  const Rendered original = render(broker, entry);
  codec::Md md = answering(original.md, codec::msg_types::report);
  md.feedback = feedback;
  md.next = original.md.next;
  md.reply_to_q_mgr = broker.catalog().queue_manager().name;
  md.put = own_context(broker);
  md.grouping = original.md.grouping;
  if (md.grouping.original_length < 0) md.grouping.original_length = static_cast<std::int32_t>(original.message.size());
  if ((original.md.report & pass_discard_and_expiry) != 0) {
    constexpr std::int32_t life_of_expiry_report = 600;  // The original has none left to pass on.
    md.report = original.md.report & discard_msg;
    md.expiry = option == expiration ? life_of_expiry_report : original.md.expiry;
  }
  codec::Bytes data = report_data(original, option);
  if (data.empty()) md.next = label_behind_properties(original);
  return {{original.md.reply_to_q, original.md.reply_to_q_mgr},
          draft_of(md, std::move(data), entry.content().provenance, broker.scheduler().now())};
}

broker::PropertyLookup MqFormats::properties_of(const broker::Entry& entry) const {
  return gateway::properties_of(broker_, entry);
}

Result<broker::esql::FieldTree> MqFormats::fields_of(const broker::Entry& entry, broker::esql::Part part) const {
  return fields::read_part(ReadableMessage(broker_, entry), part);
}

Status MqFormats::check(const broker::Content& content) const {
  const std::optional<codec::Md> md = carried_descriptor_of(content);
  const Status sound = md ? check_descriptor(*md).and_then([&] { return check_data(*md, content.data); })
                          : fail(Reason::md_error, "its descriptor cannot be read");
  // The place is one in the message. Whoever shows the failure would take it for one in their own input.
  return sound.map_error([](const Error& error) {
    const std::string place = error.field.empty() ? ""
                              : error.offset      ? fmt::format("{} at byte {}: ", error.field, *error.offset)
                                                  : error.field + ": ";
    return Error{error.reason, place + error.detail};
  });
}

// As in MQ, a message is judged before any conversion.
bool MqFormats::fits(const broker::Entry& entry, std::size_t limit) const {
  const std::size_t size = entry.message->size();
  if (!entry.delivery || !entry.delivery->style) return size <= limit;
  // Rendering is needed only near the limit. The worst growth is that of one-byte pairs into escaped XML elements.
  constexpr std::size_t worst_growth = 32, fixed_headers = 1024;
  const broker::Style& style = *entry.delivery->style;
  std::size_t text_size = style.user_data.size() + style.sub_point.size();
  for (const std::string& topic : entry.delivery->topics) text_size += 1 + topic.size();
  if ((size + text_size + fixed_headers) * worst_growth <= limit) return true;

  if (std::exchange(measured_message_, entry.message->number()) != entry.message->number()) measures_.clear();
  const broker::Style shape{
      .psprop = style.psprop, .psformat = style.psformat, .header_ccsid = style.header_ccsid, .queued = style.queued};
  const auto known = std::ranges::find(measures_, shape, &Measure::shape);
  if (known != measures_.end()) {
    const std::size_t doubt = (known->text_size + text_size) * worst_growth + fixed_headers;
    if (known->size + doubt <= limit || known->size > limit + doubt) return known->size <= limit;
  }
  const std::size_t rendered = render_unconverted(broker_, entry, codec::PropertyControl::all).message.size();
  if (known == measures_.end()) measures_.push_back({shape, rendered, text_size});
  return rendered <= limit;
}

broker::Draft MqFormats::dead_letter(const broker::Entry& entry, const broker::Address& destination,
                                     const Error& cause) const {
  // With all its properties, so that whoever sends it on sends what would have been delivered.
  Rendered rendered = render(broker_, entry, codec::PropertyControl::all);
  const codec::Dlh header{.cause = cause.reason,
                          .dest_q_name = destination.queue,
                          .dest_q_mgr_name = destination.q_mgr,
                          .next = rendered.md.next,
                          .put = own_context(broker_)};
  broker::Draft letter = wrap(broker_, entry, std::move(rendered), header);
  attach_cause(letter.content, cause);
  // The header has no room for a delayed publication's topic, which a retry needs.
  if (destination.queue == broker::names::delay_queue) letter.content.delay = entry.content().delay;
  return letter;
}

broker::Draft MqFormats::transmission(const broker::Entry& entry, const broker::Address& destination) const {
  Rendered rendered = render(broker_, entry, codec::PropertyControl::compatibility);
  use_extension(rendered, own_coding);
  const codec::Xqh header{
      .remote_q_name = destination.queue, .remote_q_mgr_name = destination.q_mgr, .md = rendered.md};
  rendered.md.correl_id = std::exchange(rendered.md.msg_id, {});
  rendered.md.put = own_context(broker_);
  return wrap(broker_, entry, std::move(rendered), header);
}

broker::AddressedDraft MqFormats::report(const broker::Entry& entry, broker::Report kind) const {
  using namespace codec::report_options;
  const std::int32_t option = kind == broker::Report::arrival    ? coa
                              : kind == broker::Report::delivery ? cod
                                                                 : expiration;
  return make_report(broker_, entry, option, static_cast<std::int32_t>(kind));
}

broker::Draft MqFormats::trigger(const broker::QueueDefinition& queue, const broker::ProcessDefinition& process) const {
  const codec::Tm message{.q_name = queue.name,
                          .process_name = process.name,
                          .trigger_data = queue.trigger_data,
                          .appl_type = process.appl_type,
                          .appl_id = process.appl_id,
                          .env_data = process.env_data,
                          .user_data = process.user_data};
  const codec::Md md{.next = {std::string(codec::formats::trigger), own_coding},
                     .persistence = 0,
                     .reply_to_q_mgr = broker_.catalog().queue_manager().name,
                     .put = own_context(broker_)};
  return draft_of(md, write_own(message), {broker::Principal::nobody()}, broker_.scheduler().now());
}

}  // namespace psgate::gateway
