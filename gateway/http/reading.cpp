// Browsing and inspecting messages.
#include <boost/json/parse.hpp>
#include <sstream>

#include <fmt/format.h>
#include "broker/objects/syntax.hpp"
#include "codec/inspect/json.hpp"
#include "gateway/http/api.hpp"
#include "gateway/messages/rendering.hpp"

namespace psgate::gateway::http {
namespace {

namespace inspect = codec::inspect;

constexpr std::size_t longest_shown = std::size_t{64} << 10, longest_converted = std::size_t{1} << 20;

inspect::Inspection inspection_of(codec::DumpedMessage message) {
  if (message.data.size() > longest_shown) {
    if (!message.declared_size) message.declared_size = message.data.size();
    message.data.resize(longest_shown);
    message.warnings.emplace_back("only the first 64 KiB are shown here; `psgate inspect` takes all");
  }
  return inspect::inspect(std::move(message));
}

inspect::Inspection inspection_of(const broker::Broker& broker, const broker::Entry& entry) {
  const Rendered rendered = entry.message->size() <= longest_converted
                                ? render(broker, entry, codec::PropertyControl::all)
                                : render_unconverted(broker, entry, codec::PropertyControl::all);
  codec::Spliced start = rendered.message;
  start.body = start.body.substr(0, longest_shown + 1);
  codec::DumpedMessage message{.form = "raw", .md = rendered.md, .data = start.joined()};
  if (message.data.size() > longest_shown) message.declared_size = rendered.message.size();
  return inspection_of(std::move(message));
}

json::array spans_of(const auto& things) {
  json::array spans;
  for (const auto& thing : things) spans.push_back(json::array{thing.offset, thing.size});
  return spans;
}

// What `inspect --json` gives, with where each of its pieces lies.
json::value view_of(const inspect::Inspection& inspection) {
  json::array places;
  for (const inspect::Part& part : inspection.parts) {
    json::object fields;
    for (const inspect::Field& field : part.fields) fields[field.name] = json::array{field.offset, field.size};
    places.push_back(json::object{{"fields", std::move(fields)},
                                  {"folders", part.folders ? spans_of(*part.folders) : json::array()},
                                  {"parameters", part.parameters ? spans_of(*part.parameters) : json::array()},
                                  {"rest", json::array{part.rest.offset, part.rest.size}}});
  }
  json::error_code too_deep;
  return json::object{{"message", json::parse(inspect::to_json(inspection, "", 1), too_deep, {}, {.max_depth = 256})},
                      {"places", std::move(places)},
                      {"hex", codec::to_hex(inspection.source.data)}};
}

void describe_content(const broker::Broker& broker, const broker::Entry& entry, json::object& row) {
  const inspect::Inspection inspection = inspection_of(broker, entry);
  row["format"] = text(inspection.label.format);
  row["summary"] = text(fmt::to_string(fmt::join(inspection.summary, " ")));
  const bool has_text = !inspection.parts.empty() && inspection.parts.back().text;
  row["text"] = text(has_text ? ccsid::cut(*inspection.parts.back().text, ccsid::utf8, 200) : "");
}

}  // namespace

void browse(const Call& call, const Done& done) {
  constexpr std::size_t page = 50, largest_described = std::size_t{1} << 20;
  const auto queue = queue_of(call, broker::rights::browse);
  const std::string start = call.request.parameter("start");
  const auto after =
      queue.and_then([&](const auto&) { return start.empty() ? broker::Position() : position_of(start); });
  if (!after) return done(tl::make_unexpected(after.error()));

  struct Listing {
    json::array rows;
    json::value next;
    std::size_t awaited = 1;
  };
  const auto listing = std::make_shared<Listing>();
  const auto count_down = [listing, done] {
    if (--listing->awaited == 0) done(json::object{{"rows", std::move(listing->rows)}, {"next", listing->next}});
  };
  broker::Broker& broker = call.broker();
  const broker::EntryList& entries = call.broker().entries_on(**queue);
  auto next = entries.first({}, *after);
  for (; next && listing->rows.size() < page; next = entries.first({}, next.position)) {
    const broker::Entry& entry = *next.entry;
    const std::size_t index = listing->rows.size();
    listing->rows.push_back(json::object{
        {"id", id_of(next.position)},
        {"msg_id", codec::to_hex(codec::view_of(entry.envelope.msg_id.bytes))},
        {"arrived", fmt::format("{}T{}Z", broker::date_of(entry.arrived), broker::time_of(entry.arrived, ':'))},
        {"size", entry.message->size()},
        {"persistent", entry.envelope.persistent()}});
    if (entry.message->size() > largest_described) continue;
    ++listing->awaited;
    broker.load(entry.message, [&broker, listing, index, entry, count_down](const Status& loaded) {
      json::object& row = listing->rows[index].get_object();
      if (loaded) describe_content(broker, entry, row);
      if (!loaded) row["summary"] = text(loaded.error().detail);
      count_down();
    });
  }
  if (next) listing->next = listing->rows.back().at("id");
  count_down();
}

void show_message(const Call& call, const Done& done) {
  with_message(call, broker::rights::browse, done,
               [&broker = call.broker()](const broker::QueueView&, broker::EntryList::Found found) {
                 return view_of(inspection_of(broker, *found.entry));
               });
}

void show_retained(const Call& call, const Done& done) {
  broker::Broker& broker = call.broker();
  const std::string topic = call.request.parameter("topic");
  if (const Status allowed = broker.authorities().check_topic(call.who, topic, broker::rights::sub); !allowed) {
    return done(tl::make_unexpected(allowed.error()));
  }
  const broker::Entry* retained = broker.retained().find(topic);
  if (retained == nullptr)
    return done(fail(Reason::no_retained_msg, "{} has no retained publication", codec::quoted(topic)));
  broker::Entry as_published = *retained;
  as_published.delivery = nullptr;
  broker.load(retained->message, [&broker, as_published, done](const Status& loaded) {
    done(loaded.map([&] { return view_of(inspection_of(broker, as_published)); }));
  });
}

Result<json::value> inspect_dump(const Call& call) {
  constexpr std::size_t most_messages = 20;
  PSGATE_TRY(const std::string dump, call.member<std::string>("dump", ""));
  if (dump.empty()) return fail(Reason::parm_syntax_error, "there is no dump to inspect");
  std::istringstream input(dump);
  json::array messages;
  bool more = false;
  codec::read_dump(input, [&](codec::DumpedMessage message) {
    more = messages.size() == most_messages;
    if (!more) messages.push_back(view_of(inspection_of(std::move(message))));
    return !more;
  });
  return json::object{{"messages", std::move(messages)}, {"more", more}};
}

}  // namespace psgate::gateway::http
