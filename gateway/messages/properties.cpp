#include "gateway/messages/properties.hpp"

#include <boost/algorithm/hex.hpp>

#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/rendering.hpp"

namespace psgate::gateway {
namespace {

using broker::PropertyValue;

// The first place that has a value gives it.
struct Synonym {
  std::string_view name, property, field;
  bool is_number = false;  // The <jms> folder leaves its numbers untyped.
};

constexpr Synonym synonyms[] = {
    {"JMSCorrelationID", "jms.Cid", "CorrelId"},
    {"JMSDestination", "jms.Dst"},
    {"JMSExpiration", "jms.Exp", {}, true},
    {"JMSMessageID", {}, "MsgId"},
    {"JMSPriority", {}, "Priority"},
    {"JMSReplyTo", "jms.Rto"},
    {"JMSTimestamp", "jms.Tms", {}, true},
    {"JMSType", "mcd.Type"},
    {"JMSXAppID", {}, "PutApplName"},
    {"JMSXGroupID", "jms.Gid", "GroupId"},
    {"JMSXGroupSeq", "jms.Seq", "MsgSeqNumber", true},
    {"JMSXUserID", {}, "UserIdentifier"},
    {"JMS_IBM_Format", {}, "Format"},
    {"JMS_IBM_MsgType", {}, "MsgType"},
    {"JMS_IBM_Feedback", {}, "Feedback"},
    {"JMS_IBM_PutApplType", {}, "PutApplType"},
};

template <class Number>
PropertyValue number_in(const std::string& text) {
  const auto number = codec::parse_number<Number>(codec::trim_space(text));
  return number ? PropertyValue(*number) : PropertyValue();
}

PropertyValue value_of(const codec::Element& element) {
  const std::string_view type = element.attribute("dt");
  if (element.is_null() || !element.children.empty()) return {};
  if (type == "boolean") return element.value == "1" || element.value == "true";
  if (type == "i1" || type == "i2" || type == "i4" || type == "i8" || type == "int") {
    return number_in<std::int64_t>(element.value);
  }
  if (type == "r4" || type == "r8") return number_in<double>(element.value);
  if (type != "bin.hex") return element.value;
  const auto bytes = codec::from_hex(element.value);
  return bytes ? PropertyValue(broker::ByteString{*bytes}) : PropertyValue();
}

// Picks one field out of a structure's field list.
struct FieldFinder {
  std::string_view wanted;
  PropertyValue found;

  void integer(std::string_view field, std::int32_t value) { offer(field, std::int64_t{value}); }
  void text(std::string_view field, const std::string& value, std::size_t /*width*/) { offer(field, value); }
  void bytes(std::string_view field, const auto& value) {
    offer(field, broker::ByteString{std::string(codec::view_of(value))});
  }
  void eye_catcher(std::string_view /*id*/) {}
  void version(std::int32_t value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void offer(std::string_view field, PropertyValue value) {
    if (field == wanted) found = std::move(value);
  }
};

class Properties {
 public:
  Properties(const broker::Broker& broker, const broker::Entry& entry)
      : entry_(entry), md_(descriptor_of(entry, broker.scheduler().now())) {
    for (const codec::FolderText& text : codec::folders_with_pairs(original_of(entry, md_.next))) {
      if (auto folder = codec::parse_folder(text)) root_.children.push_back(std::move(*folder));
    }
  }

  [[nodiscard]] PropertyValue find(std::string_view name) const {
    constexpr std::string_view in_md = "Root.MQMD.", in_rfh2 = "Root.MQRFH2.";
    if (name.starts_with(in_md)) return field(name.substr(in_md.size()));
    if (name.starts_with(in_rfh2)) return property(name.substr(in_rfh2.size()));
    if (name == "JMSDeliveryMode") return entry_.envelope.persistent() ? "PERSISTENT" : "NON_PERSISTENT";
    if (name == "JMSXDeliveryCount") return std::int64_t{entry_.backout_count} + 1;
    if (name == "JMSRedelivered") return entry_.backout_count > 0;
    if (entry_.delivery && (name == "MQTopicString" || name == "mqps.Top")) return entry_.delivery->topics.front();
    if (const auto* synonym = std::ranges::find(synonyms, name, &Synonym::name); synonym != std::end(synonyms)) {
      return by_synonym(*synonym);
    }
    return name.find('.') == std::string_view::npos ? property(fmt::format("usr.{}", name)) : property(name);
  }

 private:
  [[nodiscard]] PropertyValue field(std::string_view name) const {
    FieldFinder finder{name};
    codec::Md::fields(md_, finder);
    return std::move(finder.found);
  }

  [[nodiscard]] PropertyValue property(std::string_view path) const {
    const codec::Element* element = descend(root_, path);
    return element != nullptr ? value_of(*element) : PropertyValue();
  }

  // A folder may come twice, and of two properties with one name the first counts.
  static const codec::Element* descend(const codec::Element& parent, std::string_view path) {
    const std::size_t dot = path.find('.');
    for (const codec::Element& child : parent.children) {
      if (child.name != path.substr(0, dot)) continue;
      if (const auto* found = dot == std::string_view::npos ? &child : descend(child, path.substr(dot + 1)))
        return found;
    }
    return nullptr;
  }

  [[nodiscard]] PropertyValue by_synonym(const Synonym& synonym) const {
    PropertyValue value = property(synonym.property);
    if (const auto* text = std::get_if<std::string>(&value)) {
      return synonym.is_number ? number_in<std::int64_t>(*text) : value;
    }
    if (std::holds_alternative<std::monostate>(value)) value = field(synonym.field);
    const auto* id = std::get_if<broker::ByteString>(&value);
    if (id == nullptr) return value;
    if (id->bytes.find_first_not_of('\0') == std::string::npos) return {};
    return "ID:" + boost::algorithm::hex_lower(id->bytes);
  }

  const broker::Entry& entry_;
  codec::Md md_;
  codec::Element root_;
};

}  // namespace

broker::PropertyLookup properties_of(const broker::Broker& broker, const broker::Entry& entry) {
  return [&broker, &entry, read = std::shared_ptr<Properties>()](std::string_view name) mutable {
    if (!read) read = std::make_shared<Properties>(broker, entry);
    return read->find(name);
  };
}

}  // namespace psgate::gateway
