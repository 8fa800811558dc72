#include "gateway/messages/fields/parts.hpp"

#include "broker/selector/esql/moment.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::fields {
namespace {

// Follows a structure's field list.
struct FieldLister {
  FieldTree tree;

  void integer(std::string_view name, std::int32_t value) {
    add(name, FieldTree::Holds::number, std::to_string(value));
  }
  void text(std::string_view name, std::string_view value, std::size_t /*width*/ = 0) {
    add(name, FieldTree::Holds::text, value);
  }
  void bytes(std::string_view name, const auto& value) {
    add(name, FieldTree::Holds::bytes, codec::to_hex(codec::view_of(value)));
  }
  void time(std::string_view name, broker::WallTime value) {
    using broker::esql::Moment;
    add(name, FieldTree::Holds::timestamp, Moment{Moment::Kind::timestamp, value.time_since_epoch()}.to_string());
  }
  void eye_catcher(std::string_view /*id*/) {}
  void version(std::int32_t value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void add(std::string_view name, FieldTree::Holds holds, std::string_view value) {
    tree.add(FieldTree::root, name, holds, value);
  }
};

std::string in_mcd(const ReadableMessage& publication, std::string_view name) {
  broker::PropertyValue value = publication.property(fmt::format("mcd.{}", name));
  auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? std::move(*text) : "";
}

FieldTree standard_properties(const ReadableMessage& publication) {
  const broker::Entry& entry = publication.entry;
  FieldLister list;
  if (entry.delivery) list.text("Topic", entry.delivery->topics.front());
  list.text("MessageSet", in_mcd(publication, "Set"));
  list.text("MessageType", in_mcd(publication, "Type"));
  list.text("MessageFormat", in_mcd(publication, "Fmt"));
  list.integer("Encoding", publication.body.coding.encoding);
  list.integer("CodedCharSetId", publication.body.coding.ccsid);
  list.add("Persistence", FieldTree::Holds::truth, entry.envelope.persistent() ? "1" : "0");
  list.integer("Priority", publication.md.priority);
  if (const auto created = time_of(publication.md.put)) list.time("CreationTime", *created);
  if (entry.envelope.expires != broker::never) list.time("ExpirationTime", entry.envelope.expires);
  list.bytes("ReplyIdentifier", publication.md.correl_id);
  list.text("ReplyProtocol", "MQ");
  return std::move(list.tree);
}

void add_children(FieldTree& tree, FieldTree::Index parent, const codec::Element& element) {
  for (const codec::Element& child : element.children) {
    const bool has_value = child.children.empty() && !child.is_null();
    const FieldTree::Holds holds = has_value ? holds_for(child.attribute("dt")) : FieldTree::Holds::nothing;
    add_children(tree, tree.add(parent, child.name, holds, child.value), child);
  }
}

// A folder may come twice, and its properties are then those of both.
FieldTree folders_of(const ReadableMessage& publication) {
  FieldTree tree;
  for (const codec::Element& folder : publication.folders()) {
    const FieldTree::Index known = tree.child(FieldTree::root, folder.name);
    add_children(tree, known != FieldTree::none ? known : tree.add(FieldTree::root, folder.name), folder);
  }
  return tree;
}

}  // namespace

Result<FieldTree> read_part(const ReadableMessage& publication, broker::esql::Part part) {
  using broker::esql::Part;
  if (part == Part::properties) return standard_properties(publication);
  if (part == Part::mqrfh2) return folders_of(publication);
  if (part == Part::body) return read_body(in_mcd(publication, "Msd"), {publication.body, publication.body_data});
  FieldLister list;
  codec::Md::fields(publication.md, list);
  return std::move(list.tree);
}

}  // namespace psgate::gateway::fields
