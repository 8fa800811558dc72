#include "codec/inspect/listed_properties.hpp"

#include <algorithm>
#include <map>

#include "codec/properties.hpp"

namespace psgate::codec::inspect {
namespace {

// The names under which MQINQMP returns some of the fields of MQ's own folders.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {
    {"JMSCorrelationID", "jms.Cid"}, {"JMSDeliveryMode", "jms.Dlv"}, {"JMSDestination", "jms.Dst"},
    {"JMSExpiration", "jms.Exp"},    {"JMSPriority", "jms.Pri"},     {"JMSReplyTo", "jms.Rto"},
    {"JMSTimestamp", "jms.Tms"},     {"JMSXGroupID", "jms.Gid"},     {"JMSXGroupSeq", "jms.Seq"},
    {"JMSType", "mcd.Type"},         {"MQTopicString", "mqps.Top"},  {"MQSubUserData", "mqps.Sud"},
    {"MQIsRetained", "mqps.Ret"},    {"MQPubOptions", "mqps.Pub"},   {"MQPubLevel", "mqps.Pbl"},
    {"MQPubTime", "mqpse.Pts"},      {"MQPubSeqNum", "mqpse.Seq"},   {"MQPubStrIntData", "mqpse.Sid"},
    {"MQPubFormat", "mqpse.Pfmt"}};

std::string path_of(const std::string& name) {
  for (const auto& [synonym, path] : synonyms) {
    if (name == synonym) return std::string(path);
  }
  return name.find('.') == std::string::npos ? "usr." + name : name;
}

struct TypedValue {
  std::string_view type, value;
};

// amqsbcg does not show how wide a number is.
TypedValue from_amqsbcg(std::string_view value) {
  if (value.size() >= 2 && value.starts_with('\'')) return {"", value.substr(1, value.size() - 2)};
  if (value.size() >= 3 && value.starts_with("X'")) return {"bin.hex", value.substr(2, value.size() - 3)};
  if (value == "TRUE" || value == "FALSE") return {"boolean", value == "TRUE" ? "1" : "0"};
  if (value == "NULL") return {"null"};
  if (parse_number<std::int32_t>(value)) return {"i4", value};
  if (parse_number<std::int64_t>(value)) return {"i8", value};
  return {parse_number<double>(value) ? "r8" : "", value};
}

Element leaf_of(std::string_view name, TypedValue typed) {
  if (typed.type == "null") return {std::string(name), {}, {{"xsi:nil", "true"}}};
  Element leaf{std::string(name), std::string(typed.value)};
  if (!typed.type.empty()) leaf.attributes.push_back({"dt", std::string(typed.type)});
  return leaf;
}

// Each dot in the path makes a group. Neighbours in the list share theirs.
void add_leaf(Element& folder, std::string_view path, TypedValue typed) {
  Element* group = &folder;
  for (std::size_t dot = path.find('.'), depth = 2; dot != std::string_view::npos && depth < max_nesting;
       dot = path.find('.'), ++depth) {
    std::vector<Element>& members = group->children;
    if (members.empty() || members.back().name != path.substr(0, dot) || members.back().children.empty()) {
      members.push_back({std::string(path.substr(0, dot))});
    }
    group = &members.back();
    path.remove_prefix(dot + 1);
  }
  group->children.push_back(leaf_of(path, typed));
}

}  // namespace

Result<std::vector<FolderText>> folders_of_listed_properties(const DumpedMessage& message) {
  std::vector<Element> roots;
  std::map<std::string, std::size_t> places;
  for (std::size_t index = 0; index < message.properties.size(); ++index) {
    const auto& [name, value] = message.properties[index];
    const std::string path = path_of(name), folder = path.substr(0, path.find('.'));
    const auto [place, is_new] = places.emplace(folder, roots.size());
    if (is_new) roots.push_back({folder});
    const bool has_type = index < message.property_types.size();
    add_leaf(roots[place->second], std::string_view(path).substr(folder.size() + 1),
             has_type ? TypedValue{message.property_types[index], value} : from_amqsbcg(value));
  }
  std::vector<FolderText> folders;
  for (Element& root : roots) {
    if (!holds_properties(write_folder({root.name}))) root.attributes.push_back({"content", "properties"});
    if (parse_folder(folders.emplace_back(write_folder(root))) != root) {
      return fail(Reason::rfh_format_error, "a property for folder {} has a name or a value that an MQRFH2 cannot hold",
                  codec::quoted(root.name));
    }
  }
  return folders;
}

}  // namespace psgate::codec::inspect
