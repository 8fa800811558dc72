#include "codec/properties.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

namespace psgate::codec {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool known_to_old_applications(const FolderText& folder) {
  return is_one_of(folder_name(folder), {"mcd", "jms", "usr", "mqext"}) || !holds_properties(folder);
}

bool is_reserved_word(std::string_view name) {
  constexpr std::string_view keywords[] = {"AND",  "BETWEEN", "ESCAPE", "FALSE", "IN",  "IS",
                                           "LIKE", "NOT",     "NULL",   "OR",    "TRUE"};
  return name.starts_with("JMS") ||
         std::ranges::any_of(keywords, [&](std::string_view keyword) { return boost::iequals(name, keyword); });
}

constexpr std::size_t escape_size = 5;
constexpr std::string_view empty_name = "_x00_";  // No name holds a NUL, which ends every kind of header text.

std::optional<Bytes> escaped_byte(std::string_view text) {
  if (text.size() < escape_size || !text.starts_with("_x") || text[escape_size - 1] != '_') return std::nullopt;
  return from_hex(text.substr(2, 2));
}

}  // namespace

bool holds_properties(const FolderText& folder) {
  if (is_one_of(folder_name(folder), {"mcd", "jms", "usr", "mqext", "mqps", "mqpse", "mq", "mq_usr", "mq_svc", "mqtt",
                                      "mqema", "ibm", "sib", "sib_usr", "sib_context"})) {
    return true;
  }
  const auto parsed = parse_folder(folder);
  return parsed && parsed->attribute("content") == "properties";
}

void apply_control(PropertyControl control, std::vector<FolderText>& folders) {
  if (control == PropertyControl::all) return;
  if (control == PropertyControl::none || std::ranges::none_of(folders, known_to_old_applications)) folders.clear();
}

Spliced without_properties(Payload message) {
  Payload rest = message;
  auto folders = take_folders(message.data, rest);
  if (!folders || std::erase_if(*folders, holds_properties) == 0) return Spliced::of(message);
  return prepend_folders(*folders, message.label.coding, Spliced::of(rest)).value_or(Spliced::of(message));
}

std::string escape_property_name(std::string_view name) {
  if (name.empty()) return std::string(empty_name);
  std::string escaped;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto byte = static_cast<unsigned char>(name[at]);
    const bool starts_badly = at == 0 && (std::isdigit(byte) || is_reserved_word(name));
    const bool could_start_escape = name.substr(at).starts_with("_x");
    if (byte < 0x80 && (std::isalnum(byte) || byte == '_') && !starts_badly && !could_start_escape) {
      escaped += name[at];
    } else {
      escaped += fmt::format("_x{:02X}_", byte);
    }
  }
  return escaped;
}

std::string unescape_property_name(std::string_view name) {
  if (name == empty_name) return {};
  std::string plain;
  while (!name.empty()) {
    const auto byte = escaped_byte(name);
    const bool is_escape = byte && byte->front() != '\0';
    plain += is_escape ? byte->front() : name.front();
    name.remove_prefix(is_escape ? escape_size : 1);
  }
  return ccsid::is_valid_utf8(plain) ? plain : printable(plain);
}

}  // namespace psgate::codec
