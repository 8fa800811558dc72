// One message, field by field.
#include <boost/json/parse.hpp>
#include <sstream>

#include "codec/inspect/json.hpp"
#include "codec/inspect/outline.hpp"
#include "codec/inspect/values.hpp"
#include "gateway/http/dead_letters.hpp"
#include "gateway/http/queued.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::http {
namespace {

namespace inspect = codec::inspect;

Result<inspect::Hints> hints_in(const Call& call) {
  constexpr std::uint64_t highest = 65535;
  inspect::Hints hints;
  for (const auto& [name, hint] : {std::pair("ccsid", &hints.ccsid), std::pair("encoding", &hints.encoding)}) {
    if (!call.request.query.contains(name)) continue;
    PSGATE_TRY(const std::uint64_t number, call.number(name, 0, highest));
    *hint = static_cast<std::int32_t>(number);
  }
  if (hints.ccsid && !ccsid::is_supported(*hints.ccsid))
    return fail(Reason::source_ccsid_error, "CCSID {} is not supported", *hints.ccsid);
  if (hints.encoding && !codec::Coding{*hints.encoding}.has_byte_order())
    return fail(Reason::parm_syntax_error, "an encoding is such as 273 for big-endian, or 546 for little-endian");
  if (call.request.query.contains("format")) hints.format = codec::trim_padding(call.request.parameter("format"));
  if (hints.format.value_or("").size() <= codec::Label::format_width) return hints;
  return fail(Reason::parm_syntax_error, "a format has at most {} characters", codec::Label::format_width);
}

json::array spans_of(const auto& things) {
  json::array spans;
  for (const auto& thing : things) spans.push_back(json::array{thing.offset, thing.size});
  return spans;
}

json::array places_of(const inspect::Inspection& inspection) {
  json::array places;
  for (const inspect::Part& part : inspection.parts) {
    json::object fields;
    for (const inspect::Field& field : part.fields) fields[field.name] = json::array{field.offset, field.size};
    places.push_back(json::object{{"fields", std::move(fields)},
                                  {"folders", part.folders ? spans_of(*part.folders) : json::array()},
                                  {"parameters", part.parameters ? spans_of(*part.parameters) : json::array()},
                                  {"rest", json::array{part.rest.offset, part.rest.size}}});
  }
  return places;
}

// Its values are all text, since JavaScript would round a 64-bit number.
json::object display_of(const inspect::Inspection& inspection) {
  json::array sections, faults;
  for (const inspect::OutlineSection& section : inspect::outline_of(inspection)) {
    json::array lines;
    for (const auto& [name, value, place, depth, type] : section.lines) {
      json::object line{{"name", text(name)}, {"value", text(value)}, {"depth", depth}, {"type", text(type)}};
      if (place) line["place"] = json::array{place->offset, place->size};
      lines.push_back(std::move(line));
    }
    sections.push_back(json::object{{"heading", text(section.heading)}, {"lines", std::move(lines)}});
  }
  for (const inspect::Fault& fault : inspection.faults) faults.push_back(texts(inspect::lines_of(fault)));
  return {{"sections", std::move(sections)},
          {"faults", std::move(faults)},
          {"characters", inspect::characters_of(inspection)},
          {"is_excerpt", inspection.is_excerpt}};
}

// What `inspect --json` gives, with where each of its pieces lies.
json::object view_of(inspect::Inspection inspection) {
  if (inspection.is_excerpt) {
    inspection.warnings.insert(inspection.warnings.begin(),
                               fmt::format("Showing the first 64 KiB of {} bytes; `psgate inspect` shows all",
                                           inspection.source.declared_size.value_or(0)));
  }
  json::error_code too_deep;
  return {{"message", json::parse(inspect::to_json(inspection, "", 1), too_deep, {}, {.max_depth = 256})},
          {"places", places_of(inspection)},
          {"hex", codec::to_hex(inspection.source.data)},
          {"display", display_of(inspection)}};
}

// `whole_size` is that of a message of which the dump has only the start.
Result<json::value> inspect_all(const Call& call, const std::string& dump, std::size_t whole_size) {
  constexpr std::size_t most_messages = 20;
  PSGATE_TRY(const inspect::Hints hints, hints_in(call));
  if (dump.empty()) return fail(Reason::parm_syntax_error, "there is no dump to inspect");
  std::istringstream input(dump);
  json::array messages;
  bool more = false;
  codec::read_dump(input, [&](codec::DumpedMessage message) {
    more = messages.size() == most_messages;
    const std::size_t size = std::max(message.data.size(), whole_size);
    if (!more) messages.push_back(view_of(inspect::inspect_start(std::move(message), hints, longest_shown, size)));
    return !more;
  });
  return json::object{{"messages", std::move(messages)}, {"more", more}};
}

}  // namespace

Status show_message(const Call& call, const Done& done) {
  PSGATE_TRY(const broker::QueueView queue, queue_of(call, broker::rights::browse));
  PSGATE_TRY(const broker::Position position, position_of(call.request.parameter("id")));
  PSGATE_TRY(const inspect::Hints hints, hints_in(call));
  broker::Broker& broker = call.broker();
  with_message(broker, queue, position, [&broker, hints, done](const Result<const broker::Entry*>& found) {
    done(found.map([&](const broker::Entry* entry) {
      json::object view = view_of(inspection_of(as_shown(broker, *entry), hints));
      const auto letter = DeadLetter::in(*entry, descriptor_of(*entry, broker.scheduler().now()));
      if (letter) view["dead_letter"] = account_of(broker, *entry, *letter);
      return json::value(std::move(view));
    }));
  });
  return {};
}

Status show_retained(const Call& call, const Done& done) {
  broker::Broker& broker = call.broker();
  const std::string topic = call.request.parameter("topic");
  PSGATE_CHECK(broker.authorities().check_topic(call.who, topic, broker::rights::sub));
  PSGATE_TRY(const inspect::Hints hints, hints_in(call));
  const broker::Entry* retained = broker.retained().find(topic);
  if (retained == nullptr) return fail(Reason::no_retained_msg, "{} has no retained publication", codec::quoted(topic));
  broker::Entry as_published = *retained;
  as_published.delivery = nullptr;
  broker.load(retained->message, [&broker, as_published, hints, done](const Status& loaded) {
    done(loaded.map([&] { return json::value(view_of(inspection_of(as_shown(broker, as_published), hints))); }));
  });
  return {};
}

Result<json::value> inspect_dump(const Call& call) {
  PSGATE_TRY(const std::string dump, call.member<std::string>("dump", ""));
  PSGATE_TRY(const std::string digits, call.member<std::string>("file", ""));
  const auto file = codec::from_hex(digits);
  if (!file) return fail(Reason::parm_syntax_error, "file takes a file's bytes in hex");
  return inspect_all(call, dump + *file, 0);
}

// A row of the live view, which the console has kept.
Result<json::value> inspect_sighting(const Call& call) {
  PSGATE_TRY(const std::string dump, call.member<std::string>("dump", ""));
  PSGATE_TRY(const std::int32_t size, call.member<std::int32_t>("size", 0));
  return inspect_all(call, dump, static_cast<std::size_t>(std::max(size, 0)));
}

}  // namespace psgate::gateway::http
