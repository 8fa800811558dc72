#include <boost/locale/utf.hpp>

#include "codec/inspect/json.hpp"
#include "codec/inspect/json_parts.hpp"
#include "codec/inspect/names.hpp"
#include "codec/pubsub/parameters.hpp"

namespace psgate::codec::inspect {
namespace {

json::string string_of(std::string_view text) {
  return json::string(ccsid::is_valid_utf8(text) ? std::string(text) : printable(text));
}

json::array strings_of(const std::vector<std::string>& texts) {
  json::array array;
  for (const std::string& text : texts) array.push_back(string_of(text));
  return array;
}

json::array pairs_of(const std::vector<NameValue>& pairs) {
  json::array array;
  for (const auto& [name, value] : pairs)
    array.push_back(json::object{{"name", string_of(name)}, {"value", string_of(value)}});
  return array;
}

json::object object_of(const Label& label) {
  return {
      {"Format", string_of(label.format)}, {"Encoding", label.coding.encoding}, {"CodedCharSetId", label.coding.ccsid}};
}

json::object object_of(const std::vector<Field>& fields) {
  json::object object;
  for (const Field& field : fields) {
    json::value& value = object[field.name];
    if (const auto* number = std::get_if<std::int64_t>(&field.value)) value = *number;
    if (const auto* text = std::get_if<std::string>(&field.value)) value = string_of(*text);
    if (const auto* binary = std::get_if<Binary>(&field.value)) value = to_hex(binary->bytes);
  }
  return object;
}

json::object object_of(const Element& element) {
  json::object object{{"name", string_of(element.name)}}, attributes;
  const bool is_null = element.attribute("xsi:nil") == "true" && element.value.empty() && element.children.empty();
  for (const auto& [name, value] : element.attributes) {
    if (name == "dt") object["type"] = string_of(value);
    if (name != "dt" && !(is_null && name == "xsi:nil")) attributes[name] = string_of(value);
  }
  if (!attributes.empty()) object["attributes"] = std::move(attributes);
  if (element.children.empty()) {
    object["value"] = is_null ? json::value() : string_of(element.value);
  } else {
    json::array& children = object["elements"].emplace_array();
    for (const Element& child : element.children) children.push_back(object_of(child));
  }
  return object;
}

json::array array_of(const std::vector<PcfParameter>& parameters, Coding coding);

json::object object_of(const PcfParameter& parameter, Coding coding) {
  const std::string_view type = name_of(parameter.type);
  json::object object{
      {"type", type.empty() ? json::value(static_cast<std::int32_t>(parameter.type)) : json::value(type)},
      {"id", parameter.id}};
  if (const std::string_view name = parameter_name(parameter.id); !name.empty()) object["name"] = name;
  if (parameter.holds_text()) object["ccsid"] = parameter.ccsid;
  if (parameter.filter_operator != 0) object["operator"] = parameter.filter_operator;
  if (parameter.type == PcfType::group) {
    object["parameters"] = array_of(parameter.members, coding);
    return object;
  }

  json::array values, meanings, hex;
  bool has_meaning = false, is_text = parameter.holds_text();
  for (const std::int64_t number : parameter.integers) {
    values.push_back(number);
    has_meaning = !meanings.emplace_back(meaning_of_parameter(parameter.id, number)).as_string().empty() || has_meaning;
  }
  for (const Bytes& bytes : parameter.strings) {
    const auto text = is_text ? exact_text(bytes, parameter.text_coding(coding)) : std::nullopt;
    is_text = text.has_value();
    values.emplace_back(text.value_or(""));
    hex.emplace_back(to_hex(bytes));
  }
  const auto shaped = [&](json::array& list) {
    return is_list(parameter.type) ? json::value(std::move(list)) : std::move(list.at(0));
  };
  hex.empty() || is_text ? object["value"] = shaped(values) : object["hex"] = shaped(hex);
  if (has_meaning) object["meaning"] = shaped(meanings);
  return object;
}

json::array array_of(const std::vector<PcfParameter>& parameters, Coding coding) {
  json::array array;
  for (const PcfParameter& parameter : parameters) array.push_back(object_of(parameter, coding));
  return array;
}

json::object object_of(const Command& command, Dialect dialect) {
  json::object object{
      {"dialect", name_of(dialect)}, {"verb", word_of(command.verb)}, {"topics", strings_of(command.topics)}};
  json::array& parameters = object["parameters"].emplace_array();
  for (const auto& [parameter, value] : items_of(command, Dialect::rfh2)) {
    if (parameter->id == Param::topic) continue;
    parameters.push_back(json::object{{"name", parameter->display_name()}, {"value", string_of(text_of(value))}});
  }
  return object;
}

json::object object_of(const Fault& fault) {
  constexpr std::string_view kinds[] = {"malformed", "cut", "unreadable-dump"};
  const Error& error = fault.error;
  json::object object{{"kind", kinds[static_cast<int>(fault.kind)]}, {"detail", string_of(error.detail)}};
  if (error.offset) object.insert({{"field", error.field}, {"offset", *error.offset}});
  if (error.reason != Reason::none)
    object.insert({{"reason", static_cast<std::int32_t>(error.reason)}, {"reason_name", name_of(error.reason)}});
  if (!fault.cause.empty()) object["cause"] = string_of(fault.cause);
  return object;
}

// Where composing would not give the same bytes, because of odd padding or spelling, they are kept beside the values.
json::object with_original(json::object object, const Label& label, ByteView bytes) {
  try {
    if (part_from_json(object, label, {}, Writer::Overflow::refuse) == bytes) return object;
  } catch (const std::invalid_argument&) {  // NOLINT(bugprone-empty-catch): then the bytes are all the more needed.
  }
  object["original"] = to_hex(bytes);
  return object;
}

// JSON escapes the C0 controls, but not the other characters that a terminal obeys.
std::string escape_for_terminal(std::string line) {
  namespace utf = boost::locale::utf;
  if (std::ranges::all_of(line, [](char byte) { return static_cast<unsigned char>(byte) < 0x7F; })) return line;
  std::string safe;
  for (auto at = line.cbegin(); at != line.cend();) {
    const auto start = at;
    const utf::code_point code = utf::utf_traits<char>::decode(at, line.cend());
    const std::string_view character(start, at);
    safe += code >= 0x7F && code <= 0xFFFF && printable(character) != character ? fmt::format("\\u{:04x}", code)
                                                                                : std::string(character);
  }
  return safe;
}

}  // namespace

json::object part_to_json(const Inspection& inspection, const Part& part) {
  json::object object{
      {"type", part.type}, {"offset", part.offset}, {"size", part.size}, {"label", object_of(part.label)}},
      meanings;
  if (!part.fields.empty()) object["fields"] = object_of(part.fields);
  for (const Field& field : part.fields) {
    if (!field.meaning.empty()) meanings[field.name] = field.meaning;
  }
  if (!meanings.empty()) object["meanings"] = std::move(meanings);
  if (part.pairs) {
    object["pairs"] = pairs_of(*part.pairs);
  } else if (part.folders) {
    json::array& folders = object["folders"].emplace_array();
    for (const Folder& folder : *part.folders) {
      json::object shown = folder.readable() != nullptr ? object_of(*folder.readable()) : json::object();
      if (!folder.root) shown["xml"] = string_of(folder.xml);
      folders.push_back(std::move(shown));
    }
  } else if (part.parameters) {
    object["parameters"] = array_of(*part.parameters, part.label.coding);
  } else if (part.text) {
    object["text"] = *part.text;
  } else if (part.rest.size > 0) {
    object["hex"] = to_hex(inspection.bytes_of(part.rest));
  }
  if (!part.strings.empty()) object["strings"] = object_of(part.strings);
  if (part.jms) object["jms"] = object_of(*part.jms);
  return object;
}

std::string to_json(const Inspection& inspection, std::string_view file, std::size_t number) {
  const DumpedMessage& source = inspection.source;
  json::object object{
      {"file", string_of(file)}, {"number", number}, {"form", source.form}, {"size", source.data.size()}};
  if (source.line > 0) object["line"] = source.line;
  if (source.declared_size) object["declared_size"] = *source.declared_size;
  if (inspection.md) {
    json::object md = part_to_json(inspection, *inspection.md);
    for (const char* key : {"offset", "size"}) md.erase(key);
    if (!source.md_coding) md.erase("label");
    object["mqmd"] =
        source.md_coding ? with_original(std::move(md), inspection.md->label, source.md_bytes) : std::move(md);
  }
  if (!source.md || source.md_lacks_label || source.md->next != inspection.label)
    object["label"] = object_of(inspection.label);
  if (!source.properties.empty()) object["properties"] = pairs_of(source.properties);
  json::array& parts = object["parts"].emplace_array();
  for (const Part& part : inspection.parts)
    parts.push_back(with_original(part_to_json(inspection, part), part.label, inspection.bytes_of(part)));
  if (inspection.command) object["command"] = object_of(*inspection.command, *inspection.dialect);
  object["summary"] = strings_of(inspection.summary);
  object["inferred"] = strings_of(inspection.inferred);
  object["warnings"] = strings_of(inspection.warnings);
  json::array& faults = object["faults"].emplace_array();
  for (const Fault& fault : inspection.faults) faults.push_back(object_of(fault));
  return escape_for_terminal(json::serialize(object));
}

}  // namespace psgate::codec::inspect
