#include "gateway/http/queued.hpp"

#include <fmt/format.h>

#include "broker/queues/routing.hpp"
#include "codec/pubsub/publication.hpp"

namespace psgate::gateway::http {
namespace {

// PCF has no body, so its values stand for the text.
std::string text_for_preview(const codec::inspect::Inspection& inspection) {
  if (inspection.parts.empty()) return {};
  const codec::inspect::Part& last = inspection.parts.back();
  if (last.text || !last.parameters || !inspection.dialect) return last.text.value_or("");
  const auto command = codec::decode_command({last.label, inspection.bytes_of(last)});
  return command ? codec::plain_body(*command).value_or("") : "";
}

}  // namespace

Result<broker::QueueView> queue_of(const Call& call, broker::Rights needed) {
  const std::string name = call.request.parameter("queue");
  PSGATE_TRY(const broker::Route route, broker::resolve(call.broker().catalog(), {name}));
  PSGATE_CHECK(call.broker().authorities().check_queue(call.who, route.named->definition(), needed));
  if (route.named->definition().type != broker::QueueType::local)
    return fail(Reason::q_type_error, "{} is not a local queue", name);
  if (route.target->definition().get_inhibited) return fail(Reason::get_inhibited, "queue {} has GET(DISABLED)", name);
  return route.target;
}

std::string id_of(broker::Position position) { return fmt::format("{}-{}", int{position.lateness}, position.sequence); }

Result<broker::Position> position_of(std::string_view id) {
  const std::size_t dash = id.find('-');
  const auto lateness = codec::parse_number<std::int32_t>(id.substr(0, dash));
  const auto sequence = codec::parse_number<std::uint64_t>(id.substr(dash + 1));
  if (dash != 1 || !lateness || !sequence)
    return fail(Reason::parm_syntax_error, "{} is not a message's id", codec::quoted(id));
  return broker::Position{static_cast<std::int8_t>(*lateness), *sequence};
}

Result<std::vector<broker::Position>> positions_in(const Call& call) {
  constexpr std::size_t most = 1000;
  PSGATE_TRY(const auto ids, call.member<std::vector<std::string>>("ids", {}));
  if (ids.empty() || ids.size() > most) return fail(Reason::parm_syntax_error, "ids names 1 to {} messages", most);
  std::vector<broker::Position> positions;
  for (const std::string& id : ids) {
    PSGATE_TRY(positions.emplace_back(), position_of(id));
  }
  return positions;
}

Error gone_from(const broker::Queue& queue) {
  return {Reason::no_msg_available, fmt::format("that message is no longer on {}", queue.name())};
}

void with_message(broker::Broker& broker, const broker::QueueView& queue, broker::Position position,
                  std::function<void(const Result<const broker::Entry*>&)> visit) {
  auto conclude = [&broker, queue, position, visit = std::move(visit)](const Status& loaded) {
    const auto found = broker.entries_on(*queue).at(position);
    if (!found) return visit(tl::make_unexpected(gone_from(*queue)));
    visit(loaded.map([&] { return found.entry; }));
  };
  if (const auto found = broker.entries_on(*queue).at(position)) return broker.load(found.entry->message, conclude);
  broker.scheduler().soon([conclude, queue] { conclude(tl::make_unexpected(gone_from(*queue))); });
}

Rendered as_shown(const broker::Broker& broker, const broker::Entry& entry) {
  constexpr std::size_t longest_converted = std::size_t{1} << 20;
  Rendered rendered = render_unconverted(broker, entry, codec::PropertyControl::all);
  if (entry.message->size() <= longest_converted) convert_for_subscription(rendered);
  return rendered;
}

codec::Bytes slice_of(const codec::Spliced& message, std::size_t offset, std::size_t size) {
  const std::size_t in_headers = std::min(offset, message.headers.size());
  codec::Bytes slice = message.headers.substr(in_headers, size);
  slice.append(message.body.substr(std::min(offset - in_headers, message.body.size()), size - slice.size()));
  return slice;
}

codec::inspect::Inspection inspection_of(const Rendered& message, const codec::inspect::Hints& hints) {
  return codec::inspect::inspect_start(
      {.form = "raw", .md = message.md, .data = slice_of(message.message, 0, longest_shown)}, hints, longest_shown,
      message.message.size());
}

void add_preview(json::object& row, const codec::inspect::Inspection& inspection) {
  constexpr std::size_t longest_text = 200;
  row["format"] = text(inspection.label.format);
  row["summary"] = text(fmt::to_string(fmt::join(inspection.summary, " ")));
  row["text"] = text(ccsid::cut(text_for_preview(inspection), ccsid::utf8, longest_text));
}

std::string timestamp_of(broker::WallTime time) {
  return fmt::format("{}T{}Z", broker::date_of(time), broker::time_of(time, ':'));
}

}  // namespace psgate::gateway::http
