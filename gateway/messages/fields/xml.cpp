// An XML document as fields. Attributes are children of their element, and come before the others.
#include <map>
#include <pugixml.hpp>

#include "ccsid/surrogates.hpp"
#include "gateway/messages/fields/body.hpp"

namespace psgate::gateway::fields {
namespace {

bool is_text(pugi::xml_node node) { return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata; }

// Counted first, since pugixml builds all its nodes before it can be asked how many there are.
std::size_t count_opening_tags(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) count += text[at] == '<' && text[at + 1] != '/' ? 1U : 0U;
  return count;
}

class XmlFields {
 public:
  XmlFields() { tree.format = FieldTree::Format::xml; }

  Status add(FieldTree::Index parent, pugi::xml_node element, std::size_t depth) {
    if (depth > deepest_field) return too_deep();
    const std::size_t declared_before = declared_.size();
    const pugi::xml_attribute first = element.first_attribute();
    for (auto attribute = first; attribute; attribute = attribute.next_attribute()) {
      if (++count_ > most_fields) return too_many_fields();
      if (const auto prefix = prefix_declared_by(attribute)) declare(*prefix, attribute.value());
    }
    if (++count_ > most_fields) return too_many_fields();

    FieldTree::Field own = field(element.name(), text_of(element), false);
    for (auto attribute = first; attribute; attribute = attribute.next_attribute()) {
      if (says_nil(attribute)) own.holds = FieldTree::Holds::nothing;
    }
    const FieldTree::Index index = tree.add(parent, own);
    for (auto attribute = first; attribute; attribute = attribute.next_attribute()) {
      if (!prefix_declared_by(attribute)) tree.add(index, field(attribute.name(), attribute.value(), true));
    }
    for (auto child = element.first_child(); child; child = child.next_sibling()) {
      if (child.type() == pugi::node_element) PSGATE_CHECK(add(index, child, depth + 1));
    }
    for (; declared_.size() > declared_before; declared_.pop_back()) declared_.back()->pop_back();
    return {};
  }

  FieldTree tree;

 private:
  using Meanings = std::vector<FieldTree::Text>;  // Of one prefix, with the innermost last.

  static std::optional<std::string_view> prefix_declared_by(pugi::xml_attribute attribute) {
    constexpr std::string_view declaration = "xmlns:";
    const std::string_view name = attribute.name();
    if (name == "xmlns") return std::string_view();
    return name.starts_with(declaration) ? std::optional(name.substr(declaration.size())) : std::nullopt;
  }

  static std::string text_of(pugi::xml_node element) {
    std::string text;
    for (auto child = element.first_child(); child; child = child.next_sibling()) {
      if (is_text(child)) text += child.value();
    }
    return text;
  }

  void declare(std::string_view prefix, std::string_view space) {
    declared_.emplace_back(&spaces_[prefix])->push_back(tree.keep(space));
  }

  [[nodiscard]] FieldTree::Text space_of(std::string_view name, bool is_attribute) const {
    const std::size_t colon = name.find(':');
    if (colon == std::string_view::npos && is_attribute) return {};
    const auto found = spaces_.find(name.substr(0, colon == std::string_view::npos ? 0 : colon));
    return found != spaces_.end() && !found->second.empty() ? found->second.back() : FieldTree::Text();
  }

  // JMS uses the usual prefix without declaring it.
  [[nodiscard]] bool says_nil(pugi::xml_attribute attribute) const {
    const std::string_view name = attribute.name(), value = attribute.value();
    return name.ends_with(":nil") && (value == "true" || value == "1") &&
           (name == "xsi:nil" || tree[space_of(name, true)] == "http://www.w3.org/2001/XMLSchema-instance");
  }

  // JMS writes a character beyond U+FFFF as references to its two halves.
  FieldTree::Field field(std::string_view name, std::string value, bool is_attribute) {
    return {.name = tree.keep(name),
            .space = space_of(name, is_attribute),
            .value = tree.keep(ccsid::join_surrogates(std::move(value))),
            .holds = FieldTree::Holds::text,
            .is_attribute = is_attribute};
  }

  std::map<std::string_view, Meanings> spaces_;
  std::vector<Meanings*> declared_;
  std::size_t count_ = 0;
};

tl::unexpected<Error> malformed_xml(std::ptrdiff_t offset, std::string_view problem) {
  return fail(Reason::format_error, "the body is not well-formed XML at byte {}: {}", offset, problem);
}

}  // namespace

Result<FieldTree> read_xml(std::string text) {
  if (count_opening_tags(text) > most_fields) return too_many_fields();
  // pugixml never fetches a DTD or expands its entities. As a fragment, it keeps what is outside the document element.
  constexpr unsigned options =
      pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_doctype | pugi::parse_fragment;
  pugi::xml_document document;
  // With the string's NUL, since pugixml takes the last byte for one of its own.
  const auto parsed = document.load_buffer_inplace(text.data(), text.size() + 1, options, pugi::encoding_utf8);
  if (!parsed) return malformed_xml(parsed.offset, parsed.description());
  pugi::xml_node top;
  bool has_dtd = false;
  for (const pugi::xml_node node : document.children()) {
    if (node.type() == pugi::node_doctype) {
      has_dtd = true;
    } else if (node.type() == pugi::node_element && !top) {
      top = node;
    } else if (!is_text(node) || !codec::trim_space(node.value()).empty()) {
      return malformed_xml(node.offset_debug(), "there is something outside the document element");
    }
  }
  if (!top) return malformed_xml(0, "there is no element");
  if (has_dtd) return fail(Reason::content_error, "the body has a DOCTYPE, and filters read no DTD");
  XmlFields fields;
  PSGATE_CHECK(fields.add(FieldTree::root, top, 1));
  return std::move(fields.tree);
}

}  // namespace psgate::gateway::fields
