#include "gateway/messages/readable_message.hpp"

#include "codec/salvaged_folder.hpp"
#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/rendering.hpp"

namespace psgate::gateway {
namespace {

using broker::PropertyValue;

template <class Number>
PropertyValue number_in(const std::string& text) {
  const auto number = codec::parse_number<Number>(codec::trim_space(text));
  using Wide = std::conditional_t<std::is_integral_v<Number>, std::int64_t, double>;
  return number ? PropertyValue(Wide{*number}) : PropertyValue();
}

// Picks one field out of a structure's field list.
struct FieldFinder {
  std::string_view wanted;
  PropertyValue found;

  void integer(std::string_view field, std::int32_t value) { offer(field, std::int64_t{value}); }
  void text(std::string_view field, const std::string& value, std::size_t width) {
    offer(field, broker::PaddedText{value, width});
  }
  void bytes(std::string_view field, const auto& value) {
    offer(field, broker::ByteString{std::string(codec::view_of(value))});
  }
  void eye_catcher(std::string_view /*id*/) {}
  void version(std::int32_t value, std::int32_t /*lowest*/, std::int32_t /*highest*/) { integer("Version", value); }
  void offer(std::string_view field, PropertyValue value) {
    if (field == wanted) found = std::move(value);
  }
};

// A folder may come twice, and of two properties with one name the first counts.
const codec::Element* descend(const codec::Element& parent, std::string_view path) {
  const std::size_t dot = path.find('.');
  for (const codec::Element& child : parent.children) {
    if (child.name != path.substr(0, dot)) continue;
    if (const auto* found = dot == std::string_view::npos ? &child : descend(child, path.substr(dot + 1))) return found;
  }
  return nullptr;
}

}  // namespace

PropertyValue value_of(const codec::Element& element) {
  const std::string_view type = element.attribute("dt");
  if (element.is_null() || !element.children.empty()) return {};
  if (type == "boolean") return element.value == "1" || element.value == "true";
  if (type == "i1" || type == "i2" || type == "i4" || type == "i8" || type == "int") {
    return number_in<std::int64_t>(element.value);
  }
  if (type == "r4") return number_in<float>(element.value);
  if (type == "r8") return number_in<double>(element.value);
  if (type != "bin.hex") return element.value;
  const auto bytes = codec::from_hex(element.value);
  return bytes ? PropertyValue(broker::ByteString{*bytes}) : PropertyValue();
}

ReadableMessage::ReadableMessage(const broker::Broker& broker, const broker::Entry& entry)
    : entry(entry), md(descriptor_of(entry, broker.scheduler().now())) {
  read(original_of(entry, md.next), &broker);
}

ReadableMessage::ReadableMessage(const broker::Entry& entry, const codec::Md& md, codec::ByteView data)
    : entry(entry), md(md) {
  const codec::Payload message{md.next, data};
  auto command = codec::decode_command(message);
  command ? read(*command, nullptr) : read(codec::bare_publication(message), nullptr);
}

void ReadableMessage::read(const codec::CommandMessage& original, const broker::Broker* to_warn) {
  body = original.body.label;
  body_data = original.body.data;
  for (const codec::FolderText& text : codec::folders_with_pairs(original)) {
    auto [folder, fault] = codec::salvage_folder(text);
    if (fault && to_warn != nullptr) {
      to_warn->warn(fmt::format("selectors cannot see all of folder {} in message {}", codec::quoted(folder.name),
                                codec::to_hex(codec::view_of(md.msg_id))),
                    *fault);
    }
    folders_.children.push_back(std::move(folder));
  }
}

PropertyValue ReadableMessage::field(std::string_view name) const {
  FieldFinder finder{name};
  codec::Md::fields(md, finder);
  return std::move(finder.found);
}

PropertyValue ReadableMessage::property(std::string_view path) const {
  const codec::Element* element = descend(folders_, path);
  return element != nullptr ? value_of(*element) : PropertyValue();
}

}  // namespace psgate::gateway
