#include "codec/inspect/values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codec/inspect/names.hpp"

namespace psgate::codec::inspect {
namespace {

std::string with_meaning(std::int64_t number, std::string_view meaning) {
  return meaning.empty() ? std::to_string(number) : fmt::format("{} ({})", number, meaning);
}

// Ids are often text, padded with zeros.
std::string as_bytes(ByteView bytes) {
  const ByteView used = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  if (used.empty() && !bytes.empty()) return "zeros";
  const bool is_ascii =
      !used.empty() && std::ranges::all_of(used, [](char byte) { return byte >= ' ' && byte <= '~'; });
  return fmt::format("X'{}'{}", to_hex(bytes), is_ascii ? fmt::format(" ('{}')", used) : "");
}

}  // namespace

std::string in_quotes(std::string_view text) { return fmt::format("'{}'", text); }

std::string value_of(const Field& field) {
  if (const auto* number = std::get_if<std::int64_t>(&field.value)) return with_meaning(*number, field.meaning);
  const auto* text = std::get_if<std::string>(&field.value);
  return text != nullptr ? in_quotes(*text) : as_bytes(std::get<Binary>(field.value).bytes);
}

std::string title_of(const Element& element, std::size_t depth) {
  return depth == 0 ? fmt::format("<{}>", element.name) : element.name;
}

std::string value_of(const Element& element, std::size_t depth) {
  if (depth == 0 && element.value.empty() && element.attributes.empty()) return {};
  std::string value = element.is_null() ? "null" : element.children.empty() ? in_quotes(element.value) : "";
  for (const auto& [name, text] : element.attributes) {
    if (name == "dt") value += fmt::format(" ({})", text);
    if (name != "dt" && name != "xsi:nil" && name != "xmlns:xsi")
      value += fmt::format(" [{}={}]", name, in_quotes(text));
  }
  return value;
}

std::string title_of(const PcfParameter& parameter) {
  const std::string_view name = parameter_name(parameter.id);
  return name.empty() ? std::to_string(parameter.id) : fmt::format("{} ({})", name, parameter.id);
}

std::string value_of(const PcfParameter& parameter, Coding coding) {
  if (parameter.type == PcfType::group) return fmt::format("group of {}", parameter.members.size());
  std::vector<std::string> values;
  values.reserve(parameter.integers.size() + parameter.strings.size());
  for (const std::int64_t number : parameter.integers)
    values.push_back(with_meaning(number, meaning_of_parameter(parameter.id, number)));
  for (const Bytes& bytes : parameter.strings) {
    const auto text = parameter.holds_text() ? exact_text(bytes, parameter.text_coding(coding)) : std::nullopt;
    values.push_back(text ? in_quotes(text->substr(0, text->find_last_not_of(' ') + 1)) : as_bytes(bytes));
  }
  const std::string filter =
      parameter.filter_operator == 0
          ? ""
          : with_meaning(parameter.filter_operator, constant_name("MQCFOP_", parameter.filter_operator)) + " ";
  return fmt::format("{}{}", filter, fmt::join(values, ", "));
}

std::string heading_of(const Part& part) {
  const Label& label = part.label;
  return fmt::format("{} at {}, {} bytes ({}, Encoding {}, CCSID {})", part.type, part.offset, part.size,
                     label.format.empty() ? "no Format" : label.format, label.coding.encoding, label.coding.ccsid);
}

std::vector<std::string> lines_of(const Fault& fault) {
  constexpr std::string_view kinds[] = {"Malformed", "Cut short", "Unreadable dump"};
  const Error& error = fault.error;
  const std::string place = error.offset ? fmt::format("{} at byte {}: ", error.field, *error.offset) : "";
  std::vector lines{fmt::format("{}: {}{}", kinds[static_cast<int>(fault.kind)], place, error.detail)};
  if (error.reason != Reason::none) {
    lines.push_back(fmt::format("MQ would give {}{}", describe(error.reason),
                                fault.kind == Fault::Kind::cut ? " if this were all of it" : ""));
  }
  if (!fault.cause.empty()) lines.push_back("Likely cause: " + fault.cause);
  return lines;
}

std::string as_characters(ByteView bytes, Coding coding) {
  const bool is_ebcdic = ccsid::is_ebcdic(coding.ccsid);
  std::array<char, 256> known{};
  std::string text;
  for (const char& byte : bytes) {
    char& shown = known.at(static_cast<unsigned char>(byte));
    if (shown == '\0') {
      const std::string one = is_ebcdic ? exact_text({&byte, 1}, coding).value_or("") : std::string(1, byte);
      shown = one.size() == 1 && is_printable_ascii(one) ? one[0] : '.';
    }
    text += shown;
  }
  return text;
}

}  // namespace psgate::codec::inspect
