// A whole message from its JSON.
#include <istream>

#include "codec/chain.hpp"
#include "codec/inspect/json.hpp"
#include "codec/inspect/json_reading.hpp"
#include "codec/reader.hpp"

namespace psgate::codec::inspect {
namespace {

const json::object& as_part(const json::value& value) {
  return as_object(value, "a part",
                   {"type", "offset", "size", "label", "fields", "meanings", "pairs", "folders", "parameters", "text",
                    "hex", "strings", "jms", "original"});
}

Label label_of(const json::value& value, Label label) {
  const json::object& object = as_object(value, "label", {"Format", "Encoding", "CodedCharSetId"});
  if (const json::value* given = object.if_contains("Format")) label.format = as_text(*given, "Format");
  if (const json::value* given = object.if_contains("Encoding")) label.coding.encoding = as_number(*given, "Encoding");
  if (const json::value* given = object.if_contains("CodedCharSetId"))
    label.coding.ccsid = as_number(*given, "CodedCharSetId");
  return label;
}

// The Format that announces the part at the index.
std::string format_for(const json::array& parts, std::size_t index) {
  constexpr std::pair<std::string_view, std::string_view> formats_by_type[] = {
      {Rfh::name, Rfh::format}, {Rfh2::name, Rfh2::format},   {Dlh::name, Dlh::format},
      {Xqh::name, Xqh::format}, {Mde::name, Mde::format},     {Eph::name, Eph::format},
      {Cih::name, Cih::format}, {Iih::name, Iih::format},     {Wih::name, Wih::format},
      {Rmh::name, Rmh::format}, {Tm::name, formats::trigger}, {part_types::pcf, formats::pcf}};
  if (index >= parts.size()) return {};
  const json::object& part = as_part(parts[index]);
  for (const auto& [type, format] : formats_by_type) {
    if (type == as_text(required(part, "type"), "type")) return std::string(format);
  }
  return std::string(part.contains("text") ? formats::string : formats::none);
}

// Whether the part still says what inspecting its original bytes gives.
bool is_unedited(const json::object& part, const Label& label, const Bytes& original) {
  const bool is_md = as_text(required(part, "type"), "type") == Md::name;
  DumpedMessage message{.data = is_md ? "" : original};
  if (is_md) {
    Reader reader(original, label.coding);
    message.md = unwrap(read<Md>(reader));
    message.md_coding = label.coding;
  }
  const Inspection again = inspect(std::move(message), {label.coding.encoding, label.coding.ccsid, label.format});
  if (!is_md && again.parts.empty()) return false;
  const json::object fresh = part_to_json(again, is_md ? *again.md : again.parts.front());
  // Whether a body is text can depend on the headers before it.
  if (part.contains("text") && fresh.contains("hex"))
    return exact_text(original, label.coding) == as_text(part.at("text"), "text");
  return std::ranges::all_of(
      std::array{"type", "fields", "pairs", "folders", "parameters", "text", "hex"}, [&](const char* key) {
        return part.contains(key) ? fresh.contains(key) && fresh.at(key) == part.at(key) : !fresh.contains(key);
      });
}

Bytes compose_part(const json::object& part, const Label& label, std::string_view following) {
  if (const json::value* hex = part.if_contains("original")) {
    if (Bytes original = as_hex(*hex, "original"); is_unedited(part, label, original)) return original;
  }
  return part_from_json(part, label, following, Writer::Overflow::refuse);
}

void add_md(DumpedMessage& message, const json::value& value, const Label& first) {
  json::object md = as_part(value);
  md["type"] = Md::name;
  if (const json::value* own = md.if_contains("label")) message.md_coding = label_of(*own, {}).coding;
  const Coding coding = message.md_coding.value_or(Coding());
  const Bytes bytes = compose_part(md, {{}, coding}, first.format);
  Reader reader(bytes, coding);
  message.md = unwrap(read<Md>(reader));
  if (message.md_coding) message.md_bytes = bytes;
}

DumpedMessage compose_message(const json::value& value) {
  const json::object& object =
      as_object(value, "the message",
                {"file", "number", "form", "size", "line", "declared_size", "mqmd", "label", "properties", "parts",
                 "command", "summary", "inferred", "warnings", "faults"});
  const json::array& parts = as_array(required(object, "parts"), "parts");
  DumpedMessage message{.form = "JSON"};
  Label label{format_for(parts, 0)};
  if (const json::value* md = object.if_contains("mqmd")) {
    add_md(message, *md, label);
    label = message.md->next;
  }
  if (const json::value* given = object.if_contains("label")) label = label_of(*given, label);
  if (object.contains("properties"))
    message.warnings.emplace_back("properties that were listed apart are not in the data, and are left out");
  message.format = label.format;
  message.encoding = label.coding.encoding;
  message.ccsid = label.coding.ccsid;

  for (std::size_t index = 0; index < parts.size(); ++index) {
    try {
      const json::object& part = as_part(parts[index]);
      const Bytes bytes = compose_part(part, label, format_for(parts, index + 1));
      message.data += bytes;
      if (index + 1 == parts.size()) break;
      label = is_header(label.format) ? unwrap(read_header(bytes, 0, label)).next : Label{{}, label.coding};
    } catch (const std::invalid_argument& error) {
      reject("part {}: {}", index + 1, error.what());
    }
  }
  return message;
}

}  // namespace

Status compose(std::istream& input, const std::function<void(DumpedMessage)>& visit) {
  json::parse_options options;
  options.max_depth = 2 * max_nesting + 8;
  json::stream_parser parser({}, options);
  std::size_t number = 0, first_line = 0;
  for (std::string line; std::getline(input, line);) {
    line += '\n';
    ++number;
    for (std::string_view rest = line;
         first_line != 0 ? !rest.empty() : rest.find_first_not_of(" \t\r\n") != std::string_view::npos;) {
      if (first_line == 0) first_line = number;
      json::error_code error;
      rest.remove_prefix(parser.write_some(rest, error));
      if (error) return fail(Reason::none, "line {} is not JSON: {}", number, error.message());
      if (!parser.done()) continue;
      try {
        visit(compose_message(parser.release()));
      } catch (const std::invalid_argument& fault) {
        return fail(Reason::none, "the message at line {}: {}", first_line, fault.what());
      }
      parser.reset();
      first_line = 0;
    }
  }
  if (first_line != 0) return fail(Reason::none, "the JSON that starts at line {} does not end", first_line);
  return {};
}

}  // namespace psgate::codec::inspect
