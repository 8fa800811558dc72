#include "gateway/admin/supposed_publication.hpp"

#include "gateway/messages/fields/body.hpp"

namespace psgate::gateway::admin {
namespace supposed {
namespace {

using broker::esql::FieldTree;

std::string whole_path(std::string_view name) {
  const std::string_view start = name.starts_with("Root.")                  ? ""
                                 : name.starts_with("Properties.")          ? "Root."
                                 : name.find('.') != std::string_view::npos ? "Root.MQRFH2."
                                                                            : "Root.MQRFH2.usr.";
  return std::string(start).append(name);
}

broker::PropertyValue typed(const std::string& text) {
  if (const auto integer = codec::parse_number<std::int64_t>(text)) return *integer;
  if (const auto real = codec::parse_number<double>(text)) return *real;
  if (text == "true" || text == "false") return text == "true";
  return text.size() > 1 && text.starts_with('\'') && text.ends_with('\'') ? text.substr(1, text.size() - 2) : text;
}

void add_at(FieldTree& tree, std::string_view path, const std::string& text) {
  FieldTree::Index parent = FieldTree::root;
  for (auto dot = path.find('.'); dot != std::string_view::npos; path.remove_prefix(dot + 1), dot = path.find('.')) {
    const FieldTree::Index last = tree[parent].last_child;  // The paths come in order.
    const bool is_there = last != FieldTree::none && tree[tree[last].name] == path.substr(0, dot);
    parent = is_there ? last : tree.add(parent, path.substr(0, dot));
  }
  using Holds = FieldTree::Holds;
  const broker::PropertyValue value = typed(text);
  const auto* string = std::get_if<std::string>(&value);
  const auto holds = string != nullptr                             ? Holds::text
                     : std::holds_alternative<bool>(value)         ? Holds::truth
                     : std::holds_alternative<std::int64_t>(value) ? Holds::number
                                                                   : Holds::real;
  tree.add(parent, path, holds, string != nullptr ? *string : text);
}

}  // namespace
}  // namespace supposed

SupposedPublication::SupposedPublication(std::string topic, const std::vector<std::string>& properties,
                                         std::string body)
    : topic_(std::move(topic)),
      body_(std::move(body)),
      content_([this](broker::esql::Part part) { return read(part); }) {
  for (const std::string_view property : properties) {
    const std::size_t equals = property.find('=');
    properties_[supposed::whole_path(property.substr(0, equals))] = property.substr(equals + 1);
  }
}

broker::PropertyLookup SupposedPublication::properties() const {
  return [this](std::string_view name) { return property(name); };
}

broker::esql::Reading& SupposedPublication::content() {
  content_.work_left = broker::esql::shared_work;
  return content_;
}

broker::PropertyValue SupposedPublication::property(std::string_view name) const {
  const auto found = properties_.find(supposed::whole_path(name));
  return found != properties_.end() ? supposed::typed(found->second) : broker::PropertyValue();
}

Result<broker::esql::FieldTree> SupposedPublication::read(broker::esql::Part part) const {
  using broker::esql::FieldTree;
  using broker::esql::Part;
  FieldTree tree;
  if (part == Part::body) {
    tree.why_empty = "no body was given";
    if (body_.empty()) return tree;
    const auto domain = properties_.find("Root.MQRFH2.mcd.Msd");
    return fields::read_body(domain != properties_.end() ? domain->second : "", {{}, body_});
  }
  if (part == Part::properties) tree.add(FieldTree::root, "Topic", FieldTree::Holds::text, topic_);
  const std::string_view start = part == Part::properties ? "Root.Properties."
                                 : part == Part::mqmd     ? "Root.MQMD."
                                                          : "Root.MQRFH2.";
  for (const auto& [path, text] : properties_) {
    if (path.starts_with(start)) supposed::add_at(tree, std::string_view(path).substr(start.size()), text);
  }
  return tree;
}

}  // namespace psgate::gateway::admin
