// The bytes of one part from its JSON, with every length, count and padding computed.
#include <set>

#include "codec/chain.hpp"
#include "codec/inspect/field_names.hpp"
#include "codec/inspect/json_reading.hpp"

namespace psgate::codec::inspect {
namespace {

// Walks a structure's field list as Reader does, taking each value that the JSON has.
class FieldSource {
 public:
  explicit FieldSource(const json::object& part) {
    if (const json::value* given = part.if_contains("fields")) fields_ = as_object(*given, "fields");
  }

  template <class Structure>
  void fill(Structure& value, std::string_view prefix = {}) {
    prefix_ = prefix;
    Structure::fields(value, *this);
  }
  void check_all_used() const {
    if (!fields_.empty()) reject("there is no field {} at this version", codec::quoted(fields_.begin()->key()));
  }

  template <class T>
  void integer(std::string_view field, T& value) {
    if (const auto given = take(field)) value = static_cast<T>(as_number(*given, field));
  }
  template <std::size_t Size>
  void bytes(std::string_view field, ByteArray<Size>& value) {
    const auto given = take(field);
    const Bytes bytes = given ? as_hex(*given, field) : "";
    if (bytes.size() > Size) reject("{} holds at most {} bytes", field, Size);
    std::ranges::copy(bytes, value.begin());
  }
  void text(std::string_view field, std::string& value, std::size_t /*width*/) {
    if (const auto given = take(field)) value = as_text(*given, field);
  }
  void eye_catcher(std::string_view /*id*/) {
    names_.note_eye_catcher();
    take("StrucId");
  }
  void version(std::int32_t& value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void struc_length(std::size_t /*fixed_size*/) { take("StrucLength"); }
  void tail(std::string_view /*field*/, Bytes& value) { tail_ = &value; }

  [[nodiscard]] Bytes* tail() const { return tail_; }

 private:
  std::optional<json::value> take(std::string_view field) {
    const auto found = fields_.find(std::string(prefix_) + names_(field));
    if (found == fields_.end()) return std::nullopt;
    std::optional<json::value> value(std::in_place, std::move(found->value()));
    fields_.erase(found);
    return value;
  }

  json::object fields_;
  FieldNames names_;
  std::string_view prefix_;
  Bytes* tail_ = nullptr;
};

Bytes encode_exactly(std::string_view text, Coding coding, std::string_view key) {
  auto bytes = ccsid::convert_exactly(text, ccsid::utf8, coding.page());
  if (!bytes) reject("{} {} cannot be written in CCSID {}", key, codec::quoted(text), coding.ccsid);
  return std::move(*bytes);
}

const json::array& list_in(const json::object& object, std::string_view key) {
  static const json::array none;
  const json::value* value = object.if_contains(key);
  return value != nullptr ? as_array(*value, key) : none;
}

Element element_of(const json::value& value) {
  const json::object& object = as_object(value, "an element", {"name", "type", "attributes", "value", "elements"});
  Element element{as_text(required(object, "name"), "name")};
  if (const json::value* type = object.if_contains("type"))
    element.attributes.push_back({"dt", as_text(*type, "type")});
  if (const json::value* attributes = object.if_contains("attributes")) {
    for (const auto& [name, text] : as_object(*attributes, "attributes"))
      element.attributes.push_back({std::string(name), as_text(text, name)});
  }
  if (const json::value* text = object.if_contains("value")) {
    text->is_null() ? element.attributes.push_back({"xsi:nil", "true"}) : void(element.value = as_text(*text, "value"));
  }
  for (const json::value& child : list_in(object, "elements")) element.children.push_back(element_of(child));
  return element;
}

FolderText folder_of(const json::value& value) {
  if (const json::value* xml = as_object(value, "a folder").if_contains("xml")) return {as_text(*xml, "xml")};
  const Element element = element_of(value);
  FolderText folder = write_folder(element);
  if (parse_folder(folder) != element)
    reject("folder {} has a name or a value that XML cannot hold", codec::quoted(element.name));
  return folder;
}

PcfType type_of(const json::value& value) {
  if (!value.is_string()) return static_cast<PcfType>(as_number(value, "type"));
  for (std::int32_t number = 0; number <= static_cast<std::int32_t>(PcfType::integer64_list); ++number) {
    const auto type = static_cast<PcfType>(number);
    if (!name_of(type).empty() && name_of(type) == std::string_view(value.get_string())) return type;
  }
  reject("there is no PCF structure {}", codec::quoted(value.get_string()));
}

std::vector<PcfParameter> parameters_in(const json::object& parent, Coding coding);

PcfParameter parameter_of(const json::value& value, Coding coding) {
  using enum PcfType;
  const json::object& object = as_object(
      value, "a parameter", {"type", "id", "name", "ccsid", "operator", "value", "hex", "meaning", "parameters"});
  PcfParameter parameter{.type = type_of(required(object, "type")), .id = as_number(required(object, "id"), "id")};
  if (const json::value* page = object.if_contains("ccsid")) parameter.ccsid = as_number(*page, "ccsid");
  if (const json::value* filter = object.if_contains("operator"))
    parameter.filter_operator = as_number(*filter, "operator");
  const PcfType type = parameter.type;
  if (type == group) {
    parameter.members = parameters_in(object, coding);
    return parameter;
  }
  const bool is_long = type == integer64 || type == integer64_list;
  const bool is_number = is_long || type == integer || type == integer_list || type == integer_filter;
  const bool is_hex = !is_number && (!parameter.holds_text() || object.contains("hex"));
  const std::string_view key = is_hex ? "hex" : "value";
  const auto add = [&](const json::value& one) {
    if (is_number)
      return parameter.integers.push_back(is_long ? as_number<std::int64_t>(one, key) : as_number(one, key));
    parameter.strings.push_back(is_hex ? as_hex(one, key)
                                       : encode_exactly(as_text(one, key), parameter.text_coding(coding), key));
  };
  if (is_list(type)) {
    std::ranges::for_each(as_array(required(object, key), key), add);
  } else {
    add(required(object, key));
  }
  return parameter;
}

std::vector<PcfParameter> parameters_in(const json::object& parent, Coding coding) {
  std::vector<PcfParameter> parameters;
  for (const json::value& value : list_in(parent, "parameters")) parameters.push_back(parameter_of(value, coding));
  return parameters;
}

Bytes pcf_of(const json::object& part, FieldSource& source, std::string_view prefix, Coding coding) {
  Pcf pcf{.parameters = parameters_in(part, coding)};
  source.fill(pcf.header, prefix);
  pcf.header.struc_length = Cfh::size;
  return unwrap(write_pcf(pcf, coding));
}

Bytes rest_of(const json::object& part, Coding coding) {
  if (const json::value* text = part.if_contains("text"))
    return encode_exactly(as_text(*text, "text"), coding, "the text");
  const json::value* hex = part.if_contains("hex");
  return hex != nullptr ? as_hex(*hex, "hex") : "";
}

template <class Structure>
Bytes compose_structure(Structure value, const json::object& part, Coding coding, Writer::Overflow overflow) {
  FieldSource source(part);
  source.fill(value);
  if (Bytes* tail = source.tail()) *tail = rest_of(part, coding);
  if constexpr (std::is_same_v<Structure, Rfh>) {
    std::vector<NameValue> pairs;
    for (const json::value& pair : list_in(part, "pairs")) {
      const json::object& object = as_object(pair, "a pair", {"name", "value"});
      pairs.push_back({as_text(required(object, "name"), "name"), as_text(required(object, "value"), "value")});
    }
    const std::string text = write_name_values(pairs);
    if (text.find('\0') != std::string::npos) reject("a pair holds a NUL, which would end the string");
    std::ignore = encode_exactly(text, coding, "the string");
    if (!pairs.empty()) value.name_value_string = unwrap(make_rfh(text, coding)).name_value_string;
  } else if constexpr (std::is_same_v<Structure, Rfh2>) {
    std::vector<FolderText> folders;
    for (const json::value& folder : list_in(part, "folders")) folders.push_back(folder_of(folder));
    if (!folders.empty())
      value.name_value_data = unwrap(make_rfh2(folders, coding, value.name_value_ccsid)).name_value_data;
  } else if constexpr (std::is_same_v<Structure, Eph>) {
    value.pcf = pcf_of(part, source, "PCFHeader.", coding);
  }
  source.check_all_used();
  Writer writer(coding, overflow);
  writer.structure(value);
  return unwrap(writer.finish());
}

}  // namespace

Bytes part_from_json(const json::object& part, const Label& label, std::string_view following,
                     Writer::Overflow overflow) {
  const std::string type = as_text(required(part, "type"), "type");
  const Coding coding = label.coding;
  const Label next{std::string(following), coding};
  if (type == part_types::body) return rest_of(part, coding);
  if (type == Md::name) return compose_structure(Md{.next = next}, part, coding, overflow);
  if (type == Tm::name) return compose_structure(Tm(), part, coding, overflow);
  if (type == part_types::pcf) {
    FieldSource source(part);
    Bytes bytes = pcf_of(part, source, "", coding);
    source.check_all_used();
    return bytes;
  }
  auto header = blank_header(label.format);
  const auto name = [](const auto& structure) { return structure.name; };
  if (!header || std::visit(name, *header) != type) {
    reject("its type is {}, but the Format before it is {}", codec::quoted(type), codec::quoted(label.format));
  }
  label_fields(*header) = next;
  return std::visit([&](auto& structure) { return compose_structure(structure, part, coding, overflow); }, *header);
}

}  // namespace psgate::codec::inspect
