#include "broker/objects/attributes.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "broker/record.hpp"

namespace psgate::broker {
namespace {

using Form = Syntax::Form;

constexpr std::string_view nouns[] = {"queue",        "topic", "namelist",  "process", "channel",      "queue manager",
                                      "subscription", "user",  "authority", "link",    "channel rule", "mediation"};

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == 0x7F; });
}

Status check_number(const Attribute& attribute, std::int64_t number) {
  const Syntax& syntax = attribute.syntax;
  const bool in_range = syntax.form == Form::number && number >= syntax.lowest && number <= syntax.highest;
  if (in_range || std::ranges::count(syntax.words, number, &Word::value) > 0) return {};
  if (syntax.form != Form::number) return fail(Reason::attr_value_error, "{} cannot be {}", attribute.keyword, number);
  return fail(Reason::attr_value_error, "{} must be from {} to {}", attribute.keyword, syntax.lowest, syntax.highest);
}

Status check_text(const Attribute& attribute, const std::string& text) {
  const auto longest = static_cast<std::size_t>(attribute.syntax.highest);
  if (text.size() > longest) {
    return fail(Reason::attr_value_error, "{} holds at most {} bytes, not {}", attribute.keyword, longest, text.size());
  }
  if (attribute.syntax.form != Form::bytes && has_control_character(text)) {  // MQSC could not write it.
    return fail(Reason::attr_value_error, "{} cannot hold a line break or a control character", attribute.keyword);
  }
  const bool is_name = attribute.syntax.form == Form::name || attribute.syntax.form == Form::names;
  if (!is_name || text.empty() || is_valid_name(text)) return {};
  return fail(Reason::attr_value_error, "{} must be a name made of letters, digits and . _ / %", attribute.keyword);
}

Status check(const Attribute& attribute, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return check_number(attribute, *number);
  if (const auto* text = std::get_if<std::string>(&value)) return check_text(attribute, *text);
  const auto& list = std::get<std::vector<std::string>>(value);
  if (constexpr std::size_t most_choices = 16; attribute.syntax.form == Form::choices && list.size() > most_choices) {
    return fail(Reason::attr_value_error, "{} holds at most {} values", attribute.keyword, most_choices);
  }
  for (const std::string& name : list) {
    if (auto valid = check_text(attribute, name); !valid) return valid;
  }
  return {};
}

template <class Key>
const Attribute* find_by(Kind kind, Key Column::* column, Key key) {
  const auto table = attributes_of(kind);
  const auto found = std::ranges::find(table, key, column);
  return key == Key() || found == table.end() ? nullptr : &*found;
}

struct StoredAttribute {
  std::string keyword, value;

  static void fields(auto& self, auto& io) { io(self.keyword, self.value); }
};

template <std::size_t Index = 0>
std::optional<Definition> definition_called(std::string_view noun) {
  if constexpr (Index == std::variant_size_v<Definition>) {
    return std::nullopt;
  } else {
    return noun == nouns[Index] ? Definition(std::in_place_index<Index>) : definition_called<Index + 1>(noun);
  }
}

}  // namespace

bool Attribute::applies_to(const Definition& definition) const {
  if (!channel_types.empty())
    return std::ranges::count(channel_types, std::get<ChannelDefinition>(definition).type) > 0;
  return queue_types.empty() || std::ranges::count(queue_types, std::get<QueueDefinition>(definition).type) > 0;
}

Status Attribute::set(Definition& definition, Value value) const {
  if (value.index() != get(definition).index()) return fail(Reason::attr_value_error, "{} has another type", keyword);
  return check(*this, value).map([&] { put(definition, std::move(value)); });
}

const Attribute* find_attribute(Kind kind, std::string_view keyword) {
  return find_by(kind, &Attribute::keyword, keyword);
}

const Attribute* find_attribute(Kind kind, std::int32_t selector) {
  return find_by(kind, &Attribute::selector, selector);
}

bool is_inherited(const Attribute& attribute) {
  return attribute.keyword.ends_with("DURMDL") ||
         std::ranges::count(attribute.syntax.words, "ASPARENT", &Word::text) > 0;
}

std::vector<const Attribute*> left_to_parent(const TopicDefinition& topic) {
  const Definition given = topic, unset = TopicDefinition();
  std::vector<const Attribute*> found;
  for (const Attribute& attribute : attributes_of(Kind::topic)) {
    if (is_inherited(attribute) && attribute.get(given) == attribute.get(unset)) found.push_back(&attribute);
  }
  return found;
}

std::string_view noun_of(Kind kind) { return nouns[static_cast<std::size_t>(kind)]; }

bool is_valid_name(std::string_view name, std::size_t longest) {
  const auto is_allowed = [](char next) {
    return (next >= 'A' && next <= 'Z') || (next >= 'a' && next <= 'z') || (next >= '0' && next <= '9') ||
           next == '.' || next == '_' || next == '/' || next == '%';
  };
  return !name.empty() && name.size() <= longest && std::ranges::all_of(name, is_allowed);
}

bool is_valid_entity(std::string_view name) {
  constexpr std::size_t longest = 64;
  return !name.empty() && name.size() <= longest && !has_control_character(name) && !name.ends_with(' ');
}

std::string date_of(WallTime time) { return time == WallTime() ? "" : fmt::format("{:%F}", fmt::gmtime(time)); }

std::string time_of(WallTime time, char separator) {
  return time == WallTime() ? "" : fmt::format("{0:%H}{1}{0:%M}{1}{0:%S}", fmt::gmtime(time), separator);
}

Definition blank_definition(Kind kind) { return *definition_called(noun_of(kind)); }

std::string pack_definition(const Definition& definition) {
  std::vector<StoredAttribute> stored;
  for (const Attribute& attribute : attributes_of(kind_of(definition))) {
    if (attribute.access == Access::status || !attribute.applies_to(definition)) continue;
    stored.push_back({std::string(attribute.keyword),
                      std::visit([](const auto& value) { return pack(value); }, attribute.get(definition))});
  }
  return pack(stored);
}

std::optional<Definition> unpack_definition(std::string_view noun, std::string_view record) {
  std::optional<Definition> definition = definition_called(noun);
  std::vector<StoredAttribute> stored;
  if (!definition || !unpack(record, stored)) return std::nullopt;
  for (const StoredAttribute& one : stored) {
    const Attribute* attribute = find_attribute(kind_of(*definition), one.keyword);
    if (attribute == nullptr || attribute->put == nullptr) return std::nullopt;
    Value value = attribute->get(*definition);
    const auto read = [&](auto& typed) {
      typed = {};  // A list would otherwise keep its default items.
      return unpack(one.value, typed);
    };
    if (!std::visit(read, value)) return std::nullopt;
    attribute->put(*definition, std::move(value));
  }
  return definition;
}

}  // namespace psgate::broker
