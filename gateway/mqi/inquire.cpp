// MQINQ and MQSET, from the broker's attribute tables.
#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "codec/writer.hpp"
#include "gateway/events/audit.hpp"
#include "gateway/mqi/absent_attributes.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway {
namespace {

constexpr std::int32_t not_applicable = -1;
// An application on a V6 channel must not think that it can make V7 calls.
constexpr std::int32_t command_level_selector = 31, v6_command_level = 600;
constexpr std::int32_t distribution_lists_selector = 34;

Result<broker::Definition> definition_of(const Application& application, const OpenObject& object) {
  if (!object.queue) return application.broker().catalog().describe(object.kind, object.name);
  PSGATE_CHECK(object.queue->check_authority());
  const broker::Queue& queue = *object.queue->route().named;
  if (queue.deleted()) return fail(Reason::q_deleted, "queue {} was deleted", object.name);
  return queue.describe();
}

Result<const broker::Attribute*> attribute_of(const OpenObject& object, std::int32_t selector) {
  const broker::Attribute* attribute = broker::find_attribute(object.kind, selector);
  if (attribute != nullptr) return attribute;
  return fail(Reason::selector_error, "a {} has no attribute with selector {}", noun_of(object.kind), selector);
}

Result<Inquired> value_of_selector(const Application& application, const OpenObject& object,
                                   const broker::Definition& definition, std::int32_t selector) {
  const auto attribute = attribute_of(object, selector);
  if (!attribute) {
    if (auto absent = inquire_absent(definition, selector)) return std::move(*absent);
    return tl::make_unexpected(attribute.error());
  }
  const broker::Attribute& known = **attribute;
  Inquired inquired{known.get(definition), static_cast<std::size_t>(known.syntax.highest),
                    known.applies_to(definition)};
  if (selector == command_level_selector && !application.peer.is_v7) inquired.value = v6_command_level;
  // MQSC takes DISTL for any queue here, but MQ has it only for a local one.
  if (const auto* queue = std::get_if<broker::QueueDefinition>(&definition);
      queue != nullptr && selector == distribution_lists_selector) {
    inquired.applies = queue->type == broker::QueueType::local;
  }
  return inquired;
}

// All that MQSET can change.
struct Settable {
  std::string_view keyword;
  Reason bad_value;
};
constexpr Settable settables[] = {
    {"GET", Reason::inhibit_value_error},         {"PUT", Reason::inhibit_value_error},
    {"TRIGGER", Reason::trigger_control_error},   {"TRIGMPRI", Reason::trigger_msg_priority_err},
    {"TRIGTYPE", Reason::trigger_type_error},     {"TRIGDPTH", Reason::trigger_depth_error},
    {"TRIGDATA", Reason::char_attr_length_error}, {"DISTL", Reason::selector_error},
};

}  // namespace

Result<Reason> mqinq(Application& application, wire::Handle handle, AttributeValues& values) {
  PSGATE_TRY(const OpenObject* object, application.object(handle));
  if ((object->options & wire::open_options::inquire) == 0) {
    return fail(Reason::not_open_for_inquire, "{} is not open for inquiry", object->name);
  }
  PSGATE_TRY(const broker::Definition definition, definition_of(application, *object));

  Reason warning = Reason::none;
  std::vector<std::int32_t> integers;
  codec::Writer writer(application.peer.coding, codec::Writer::Overflow::cut);
  for (const std::int32_t selector : values.selectors) {
    PSGATE_TRY(const Inquired inquired, value_of_selector(application, *object, definition, selector));
    const auto& [value, width, applies] = inquired;
    if (!applies) warning = Reason::selector_not_for_type;
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      integers.push_back(applies ? static_cast<std::int32_t>(*number) : not_applicable);
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      writer.text("CharAttrs", applies ? *text : std::string(width, '*'), width);
    } else {
      for (const auto& name : std::get<std::vector<std::string>>(value)) writer.text("CharAttrs", name, width);
    }
  }
  PSGATE_TRY(const codec::Bytes characters, writer.finish());
  if (characters.size() > values.characters.size() && warning == Reason::none) warning = Reason::char_attrs_too_short;
  if (integers.size() > values.integers.size() && warning != Reason::selector_not_for_type) {
    warning = Reason::int_attr_count_too_small;
  }
  // IBM's client finds the characters by the count that it asked for, so the integers keep that count.
  integers.resize(values.integers.size());
  values.integers = std::move(integers);
  values.characters = characters.substr(0, values.characters.size());
  return warning;
}

Status mqset(Application& application, wire::Handle handle, const AttributeValues& values) {
  PSGATE_TRY(const OpenObject* object, application.object(handle));
  if ((object->options & wire::open_options::set) == 0) {
    return fail(Reason::not_open_for_set, "{} is not open for MQSET", object->name);
  }
  PSGATE_TRY(broker::Definition definition, definition_of(application, *object));

  const broker::Definition before = definition;
  auto integer = values.integers.begin();
  codec::ByteView characters = values.characters;
  for (const std::int32_t selector : values.selectors) {
    PSGATE_TRY(const broker::Attribute* attribute, attribute_of(*object, selector));
    const Settable* settable = std::ranges::find(settables, attribute->keyword, &Settable::keyword);
    if (settable == std::end(settables) || !attribute->applies_to(definition)) {
      return fail(Reason::selector_error, "MQSET cannot change {} of {}", attribute->keyword, object->name);
    }
    broker::Value value;
    if (attribute->syntax.form == broker::Syntax::Form::text) {
      const auto width = static_cast<std::size_t>(attribute->syntax.highest);
      if (characters.size() < width)
        return fail(Reason::char_attr_length_error, "{} needs {} bytes", attribute->keyword, width);
      PSGATE_TRY(const std::string text, codec::decode_text(characters.substr(0, width), application.peer.coding));
      value = std::string(codec::trim_padding(text));
      characters.remove_prefix(width);
    } else {
      if (integer == values.integers.end())
        return fail(Reason::int_attr_count_error, "{} has no value", attribute->keyword);
      value = *integer++;
    }
    if (const auto set = attribute->set(definition, std::move(value)); !set) {
      return fail(settable->bad_value, "{}", set.error().detail);
    }
  }
  PSGATE_CHECK(application.broker().administration().alter(std::move(definition)));
  PSGATE_TRY(const broker::Definition after, application.broker().catalog().describe(object->kind, name_of(before)));
  events::Deed deed{application.user(), events::Origin::mqset};
  object_changed(application.applications.events, deed, &before, &after);
  application.session.await_store();
  return {};
}

}  // namespace psgate::gateway
