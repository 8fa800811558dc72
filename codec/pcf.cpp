#include "codec/pcf.hpp"

#include "codec/folder.hpp"
#include "codec/reader.hpp"
#include "codec/writer.hpp"

namespace psgate::codec {
namespace {

enum class Holds { integers32, integers64, strings, members, unknown };

// After Type, StrucLength and Parameter come those of Operator, CCSID, Count and a length that the type has, in that
// order, and then the values.
struct Shape {
  PcfType type;
  std::string_view name;
  Holds holds;
  bool has_operator = false, has_ccsid = false, has_count = false;
  std::string_view length_field;
  std::string_view value_field;
  Reason bad_struc_length, bad_count = bad_struc_length, bad_length = bad_struc_length;

  [[nodiscard]] bool has_reserved() const { return type == PcfType::integer64; }
  [[nodiscard]] std::size_t fixed_size() const {
    const int words = 3 + has_operator + has_ccsid + has_count + !length_field.empty() + has_reserved();
    return 4 * static_cast<std::size_t>(words);
  }
};

Shape shape_of(PcfType type) {
  using enum Reason;
  using Type = PcfType;
  // clang-format off
  static constexpr Shape shapes[] = {
      {Type::integer, "MQCFIN", Holds::integers32, false, false, false, "", "Value", cfin_length_error},
      {Type::string, "MQCFST", Holds::strings, false, true, false, "StringLength", "String", cfst_length_error, none, cfst_string_length_err},
      {Type::integer_list, "MQCFIL", Holds::integers32, false, false, true, "", "Values", cfil_length_error, cfil_count_error},
      {Type::string_list, "MQCFSL", Holds::strings, false, true, true, "StringLength", "Strings", cfsl_length_error, cfsl_count_error, cfsl_string_length_err},
      {Type::byte_string, "MQCFBS", Holds::strings, false, false, false, "StringLength", "String", cfbs_length_error, none, cfbs_string_length_err},
      {Type::integer_filter, "MQCFIF", Holds::integers32, true, false, false, "", "FilterValue", cfif_length_error},
      {Type::string_filter, "MQCFSF", Holds::strings, true, true, false, "FilterValueLength", "FilterValue", cfsf_length_error, none, cfsf_filter_val_len_err},
      {Type::byte_string_filter, "MQCFBF", Holds::strings, true, false, false, "FilterValueLength", "FilterValue", cfbf_length_error, none, cfbf_filter_val_len_err},
      {Type::group, "MQCFGR", Holds::members, false, false, true, "", "", cfgr_length_error, cfgr_parm_count_error},
      {Type::integer64, "MQCFIN64", Holds::integers64, false, false, false, "", "Value", cfin_length_error},
      {Type::integer64_list, "MQCFIL64", Holds::integers64, false, false, true, "", "Values", cfil_length_error, cfil_count_error},
  };
  // clang-format on
  const auto* found = std::ranges::find(shapes, type, &Shape::type);
  if (found != std::end(shapes)) return *found;
  return {type, "PCF parameter", Holds::unknown, false, false, false, "", "Content", structure_type_error};
}

std::size_t integer_size(const Shape& shape) {
  return shape.holds == Holds::integers32 ? 4 : shape.holds == Holds::integers64 ? 8 : 0;
}

void read_parameters(Reader& reader, std::size_t count, std::size_t depth, std::vector<PcfParameter>& parameters);

// Reads a count or a length, and makes sure that so many units fit the room.
std::size_t read_size(Reader& reader, std::string_view field, std::size_t unit, std::size_t room, Reason reason) {
  std::int32_t size = 0;
  reader.integer(field, size);
  if (size < 0) reader.reject(fmt::format("is {}", size), reason);
  if (reader.ok() && unit > 0 && static_cast<std::size_t>(size) > room / unit) {
    reader.reject(fmt::format("is {} but StrucLength leaves {} bytes", size, room), reason);
  }
  return reader.ok() ? static_cast<std::size_t>(size) : 0;
}

// Returns the bytes that the structure has beyond its fixed fields.
std::size_t read_struc_length(Reader& reader, const Shape& shape) {
  const std::size_t available = reader.remaining() + 4;
  std::int32_t length = 0;
  reader.integer("StrucLength", length);
  const std::size_t least = shape.fixed_size() + (shape.has_count ? 0 : integer_size(shape));
  const bool is_variable = shape.holds != Holds::members && (shape.has_count || integer_size(shape) == 0);
  if (std::cmp_less(length, least) || length % 4 != 0 || (!is_variable && std::cmp_not_equal(length, least))) {
    reader.reject_number(
        length, available,
        fmt::format("expected {}{} but found {}", is_variable ? "a multiple of 4 from " : "", least, length),
        shape.bad_struc_length);
  } else if (std::cmp_greater(length, available)) {
    reader.reject_number(length, available, fmt::format("is {} but {} bytes remain", length, available),
                         shape.bad_struc_length, true);
  }
  return reader.ok() ? static_cast<std::size_t>(length) - shape.fixed_size() : 0;
}

void read_values(Reader& reader, const Shape& shape, std::size_t count, std::size_t length, PcfParameter& parameter) {
  for (std::size_t i = 0; i < count && reader.ok(); ++i) {
    if (shape.holds == Holds::integers32) {
      std::int32_t value = 0;
      reader.integer(shape.value_field, value);
      parameter.integers.push_back(value);
    } else if (shape.holds == Holds::integers64) {
      reader.integer(shape.value_field, parameter.integers.emplace_back());
    } else {
      parameter.strings.emplace_back(reader.take(shape.value_field, length));
    }
  }
}

PcfParameter read_parameter(Reader& reader, std::size_t depth) {
  PcfParameter parameter{.offset = reader.offset()};
  reader.enter("PCF parameter", Reason::msg_length_error);
  reader.integer("Type", parameter.type);
  const Shape shape = shape_of(parameter.type);
  reader.enter(shape.name, Reason::msg_length_error);
  const std::size_t room = read_struc_length(reader, shape);
  reader.integer("Parameter", parameter.id);
  if (shape.has_reserved()) reader.reserved(4);
  if (shape.has_operator) reader.integer("Operator", parameter.filter_operator);
  if (shape.has_ccsid) reader.integer("CodedCharSetId", parameter.ccsid);

  if (shape.holds == Holds::members) {
    const std::size_t count = read_size(reader, "ParameterCount", 0, 0, shape.bad_count);
    if (depth == max_nesting) reader.reject(fmt::format("groups nest more than {} deep", depth), shape.bad_count);
    if (reader.ok()) parameter.size = reader.offset() - parameter.offset;
    read_parameters(reader, count, depth + 1, parameter.members);
    return parameter;
  }
  // Empty strings take no room, so bound their number as though each had a byte, or a small message could ask for 2^31.
  const std::size_t unit = std::max<std::size_t>(integer_size(shape), 1);
  const std::size_t count_room = shape.holds == Holds::strings ? room + shape.fixed_size() : room;
  const std::size_t count = shape.has_count ? read_size(reader, "Count", unit, count_room, shape.bad_count) : 1;
  const std::size_t length =
      shape.length_field.empty() ? room : read_size(reader, shape.length_field, count, room, shape.bad_length);
  const std::size_t end = reader.offset() + room;
  read_values(reader, shape, count, length, parameter);
  reader.take("Padding", end - reader.offset());
  if (reader.ok()) parameter.size = end - parameter.offset;
  return parameter;
}

void read_parameters(Reader& reader, std::size_t count, std::size_t depth, std::vector<PcfParameter>& parameters) {
  constexpr std::size_t usual_command = 6;
  parameters.reserve(std::min(count, usual_command));
  for (std::size_t i = 0; i < count && reader.ok(); ++i) {
    if (PcfParameter next = read_parameter(reader, depth); next.size > 0) parameters.push_back(std::move(next));
  }
}

// The strings of a list all have the length of the longest.
Bytes padded(Bytes string, std::size_t size, Coding coding) {
  if (string.size() == size) return string;
  const Bytes blank = encode_text(" ", coding).value_or(" ");
  while (string.size() < size) string += blank;
  string.resize(size);
  return string;
}

void write_parameter(Writer& writer, const PcfParameter& parameter) {
  const Shape shape = shape_of(parameter.type);
  const std::size_t start = writer.size();
  writer.integer("Type", parameter.type);
  const std::size_t length_offset = writer.length_placeholder();
  writer.integer("Parameter", parameter.id);
  if (shape.has_reserved()) writer.reserved(4);
  if (shape.has_operator) writer.integer("Operator", parameter.filter_operator);
  if (shape.has_ccsid) writer.integer("CodedCharSetId", parameter.ccsid);
  const std::size_t count = parameter.integers.size() + parameter.strings.size() + parameter.members.size();
  if (shape.has_count) writer.integer("Count", static_cast<std::int32_t>(count));

  std::size_t longest = 0;
  for (const Bytes& string : parameter.strings) longest = std::max(longest, string.size());
  if (!shape.length_field.empty()) writer.integer(shape.length_field, static_cast<std::int32_t>(longest));
  for (const Bytes& string : parameter.strings) {
    writer.append(padded(string, longest, parameter.text_coding(writer.coding())));
  }
  for (const std::int64_t value : parameter.integers) {
    if (shape.holds == Holds::integers64) {
      writer.integer(shape.value_field, value);
    } else {
      writer.integer(shape.value_field, static_cast<std::int32_t>(value));
    }
  }
  writer.pad_to_word('\0');
  writer.patch_length(length_offset, writer.size() - start);
  for (const PcfParameter& member : parameter.members) write_parameter(writer, member);
}

auto header_fault(Reason reason, std::string_view field, std::size_t offset, std::string detail) {
  return tl::make_unexpected(Error{reason, std::move(detail), fmt::format("MQCFH.{}", field), offset});
}

}  // namespace

std::string_view name_of(PcfType type) {
  const Shape shape = shape_of(type);
  return shape.holds == Holds::unknown ? "" : shape.name;
}

Status read_pcf_into(Pcf& pcf, ByteView message, Coding coding, std::size_t start) {
  Reader reader(message, coding, start);
  PSGATE_TRY(pcf.header, read<Cfh>(reader));
  const Cfh& header = pcf.header;
  if (header.struc_length != Cfh::size) {
    const std::string hint = byte_order_hint(header.struc_length, Cfh::size);
    auto fault = header_fault(Reason::cfh_length_error, "StrucLength", start + 4,
                              fmt::format("expected 36 but found {}{}", header.struc_length, hint));
    fault.value().other_byte_order = !hint.empty();
    return fault;
  }
  if (header.version < 1 || header.version > 3) {
    return header_fault(Reason::cfh_version_error, "Version", start + 8,
                        fmt::format("expected 1 to 3 but found {}", header.version));
  }
  if (header.parameter_count < 0) {
    return header_fault(Reason::cfh_parm_count_error, "ParameterCount", start + 32,
                        fmt::format("is {}", header.parameter_count));
  }
  read_parameters(reader, static_cast<std::size_t>(header.parameter_count), 0, pcf.parameters);
  PSGATE_CHECK(reader.status());
  pcf.trailing = reader.rest();
  return {};
}

Result<Pcf> read_pcf(ByteView message, Coding coding, std::size_t start) {
  Pcf pcf;
  PSGATE_CHECK(read_pcf_into(pcf, message, coding, start));
  return pcf;
}

Result<Bytes> write_pcf(const Pcf& pcf, Coding coding) {
  Cfh header = pcf.header;
  header.parameter_count = static_cast<std::int32_t>(pcf.parameters.size());
  Writer writer(coding);
  writer.structure(header);
  for (const PcfParameter& parameter : pcf.parameters) write_parameter(writer, parameter);
  return writer.finish();
}

Status convert_parameters(std::vector<PcfParameter>& parameters, Coding from, Coding to) {
  for (PcfParameter& parameter : parameters) {
    PSGATE_CHECK(convert_parameters(parameter.members, from, to));
    if (shape_of(parameter.type).holds == Holds::unknown && from.little_endian() != to.little_endian()) {
      return fail(Reason::not_converted, "the PCF structure at byte {} has the unknown type {}", parameter.offset,
                  static_cast<std::int32_t>(parameter.type));
    }
    if (!parameter.holds_text()) continue;
    for (Bytes& string : parameter.strings) {
      PSGATE_TRY(string, convert_text(string, parameter.text_coding(from), to));
    }
    if (parameter.ccsid != ccsids::undefined) parameter.ccsid = to.ccsid;
  }
  return {};
}

}  // namespace psgate::codec
