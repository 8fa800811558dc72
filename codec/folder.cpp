#include "codec/folder.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <pugixml.hpp>
#include <set>
#include "ccsid/surrogates.hpp"
#include "codec/appending.hpp"

namespace psgate::codec {
namespace {

constexpr std::string_view xml_space = " \t\r\n";

// pugixml's defaults lose blank values, rewrite line ends, and pass or mangle bad entities, so all of that is off.
constexpr unsigned parse_options = pugi::parse_ws_pcdata | pugi::parse_fragment | pugi::parse_cdata;

struct Entity {
  std::string_view name;
  char character;
};
constexpr Entity entities[] = {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};

bool append_entity(std::string& text, std::string_view name) {
  if (const auto* known = std::ranges::find(entities, name, &Entity::name); known != std::end(entities)) {
    text += known->character;
    return true;
  }
  if (!name.starts_with('#')) return false;
  const bool hex = name.starts_with("#x");
  name.remove_prefix(hex ? 2 : 1);
  std::uint32_t code = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), code, hex ? 16 : 10);
  namespace utf = boost::locale::utf;
  if (error != std::errc() || stop != name.data() + name.size() || code == 0 || code > 0x10FFFF) {
    return false;
  }
  utf::utf_traits<char>::encode(code, std::back_inserter(text));  // Half a surrogate pair too, for now.
  return true;
}

bool has_repeated_name(const std::vector<NameValue>& attributes) {
  if (attributes.size() < 2) return false;
  std::set<std::string_view> names;
  return !std::ranges::all_of(attributes,
                              [&](const NameValue& attribute) { return names.insert(attribute.name).second; });
}

// Of the whole characters in the text.
std::size_t size_in_utf16(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::size_t size = 0;
  for (auto at = text.begin(); at != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
    if (utf::is_valid_codepoint(code)) size += code > 0xFFFF ? 4 : 2;
  }
  return size;
}

// A property's name may be any Java identifier, and its value may hold a NUL. XML allows neither, so pugixml is shown a
// letter in their place, and the text is then read from the original.
char as_xml_allows(char byte) {
  const bool is_control = (byte >= 0 && byte < ' ' && (byte < '\t' || byte > '\r')) || byte == '\x7F';
  return byte == '$' || is_control ? 'x' : byte;
}

class Parser {
 public:
  explicit Parser(const FolderText& folder) : folder_(folder), masked_(folder.xml.size(), '\0') {}

  Result<Element> parse() {
    if (!ccsid::is_valid_utf8(folder_.xml)) return fault(0, "the folder is not valid UTF-8");
    std::ranges::transform(folder_.xml, masked_.begin(), as_xml_allows);
    pugi::xml_document document;
    // With the string's NUL, since pugixml takes the last byte for one of its own.
    const auto parsed =
        document.load_buffer_inplace(masked_.data(), masked_.size() + 1, parse_options, pugi::encoding_utf8);
    if (!parsed) return fault(parsed.offset, parsed.description());
    Element outside;
    PSGATE_CHECK(convert(document, 0, outside));
    if (outside.children.size() != 1) {
      return fault(0, fmt::format("expected one folder but found {}", outside.children.size()));
    }
    return std::move(outside.children.front());
  }

 private:
  [[nodiscard]] tl::unexpected<Error> fault(std::ptrdiff_t position, std::string detail) const {
    const auto before = folder_.xml.substr(0, static_cast<std::size_t>(std::max<std::ptrdiff_t>(position, 0)));
    const std::size_t inside = folder_.was_utf16 ? size_in_utf16(before) : before.size();
    return tl::make_unexpected(
        Error{Reason::rfh_format_error, std::move(detail), "MQRFH2.NameValueData", folder_.offset + inside});
  }

  [[nodiscard]] std::string_view original(std::string_view parsed) const {
    if (parsed.empty()) return {};
    return std::string_view(folder_.xml)
        .substr(static_cast<std::size_t>(parsed.data() - masked_.data()), parsed.size());
  }

  Status append_unescaped(std::string& plain, std::string_view text, pugi::xml_node place) const {
    const bool has_references = text.find('&') != std::string_view::npos;
    for (auto start = text.find('&'); start != std::string_view::npos; start = text.find('&')) {
      plain += text.substr(0, start);
      const auto end = text.find(';', start);
      if (end == std::string_view::npos || !append_entity(plain, text.substr(start + 1, end - start - 1))) {
        return fault(place.offset_debug(), "an & starts no known entity; write a plain one as &amp;");
      }
      text.remove_prefix(end + 1);
    }
    plain += text;
    if (has_references) plain = ccsid::join_surrogates(std::move(plain));
    return {};
  }

  Status convert(pugi::xml_node node, std::size_t depth, Element& element) const {
    if (depth > max_nesting) return fault(node.offset_debug(), fmt::format("nested more than {} deep", max_nesting));
    element.name += original(node.name());
    for (auto attribute = node.first_attribute(); attribute; attribute = attribute.next_attribute()) {
      element.attributes.push_back({std::string(original(attribute.name()))});
      PSGATE_CHECK(append_unescaped(element.attributes.back().value, original(attribute.value()), node));
    }
    if (has_repeated_name(element.attributes)) {
      return fault(node.offset_debug(), fmt::format("{} has an attribute twice", quoted(element.name)));
    }
    for (auto child = node.first_child(); child; child = child.next_sibling()) {
      if (const pugi::xml_node_type type = child.type(); type == pugi::node_element) {
        constexpr std::size_t usual_folder = 6;
        if (depth == 1) element.children.reserve(usual_folder);
        PSGATE_CHECK(convert(child, depth + 1, element.children.emplace_back()));
      } else if (type == pugi::node_cdata) {
        element.value += original(child.value());
      } else {
        PSGATE_CHECK(append_unescaped(element.value, original(child.value()), child));
      }
    }
    if (element.children.empty()) return {};
    if (element.value.find_first_not_of(xml_space) != std::string::npos) {
      return fault(node.offset_debug(), depth == 0 ? "there is text outside the folder"
                                                   : fmt::format("{} mixes text and elements", quoted(element.name)));
    }
    element.value.clear();
    return {};
  }

  const FolderText& folder_;
  std::string masked_;
};

// Not pugixml's writer, whose numeric references for control characters MQ does not define.
void append_escaped(std::string& xml, std::string_view text, std::string_view special) {
  // Text from another dialect may hold bytes that would make the whole folder unreadable.
  if (text.find('\0') != std::string_view::npos || !ccsid::is_valid_utf8(text)) {
    return append_escaped(xml, printable(text), special);
  }
  const auto occurs = [&](char character) { return text.find(character) != std::string_view::npos; };
  if (std::ranges::none_of(special, occurs)) {  // Far quicker than find_first_of().
    xml += text;
    return;
  }
  for (auto at = text.find_first_of(special); at != std::string_view::npos; at = text.find_first_of(special)) {
    const std::string_view entity = std::ranges::find(entities, text[at], &Entity::character)->name;
    xml.append(text.substr(0, at)).append("&").append(entity).append(";");
    text.remove_prefix(at + 1);
  }
  xml += text;
}

void append_element(std::string& xml, const Element& element) {
  xml.append("<").append(element.name);
  for (const auto& [name, value] : element.attributes) {
    xml.append(" ").append(name).append("='");
    append_escaped(xml, value, "&<>'");
    xml += '\'';
  }
  xml += '>';
  append_escaped(xml, element.value, "&<>");
  for (const Element& child : element.children) append_element(xml, child);
  xml.append("</").append(element.name).append(">");
}

}  // namespace

const Element* Element::child(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &Element::name);
  return found == children.end() ? nullptr : &*found;
}

std::string_view Element::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &NameValue::name);
  return found == attributes.end() ? std::string_view() : found->value;
}

bool Element::is_null() const { return attribute("xsi:nil") == "true" || attribute("xsi:nil") == "1"; }

Result<Element> parse_folder(const FolderText& folder) { return Parser(folder).parse(); }

void append_value_element(std::string& xml, std::string_view name, std::string_view value) {
  ((xml += '<') += name) += '>';
  append_escaped(xml, value, "&<>");
  (((xml += '<') += '/') += name) += '>';
}

FolderText write_folder(const Element& folder) {
  FolderText text;
  append_element(text.xml, folder);
  return text;
}

std::string_view folder_name(const FolderText& folder) {
  const std::string_view xml = folder.xml;
  const auto is_space = [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; };
  const auto start = std::ranges::find_if_not(xml, is_space);
  if (start == xml.end() || *start != '<') return {};
  return {start + 1,
          std::find_if(start, xml.end(), [&](char byte) { return is_space(byte) || byte == '/' || byte == '>'; })};
}

}  // namespace psgate::codec
