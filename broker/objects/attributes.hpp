// One table of attributes for each kind of object. It drives MQSC, PCF, MQINQ, MQSET and the store.
#pragma once

#include <span>

#include "broker/objects/syntax.hpp"
#include "codec/result.hpp"

namespace psgate::broker {

enum class Access {
  alterable,
  at_creation,
  secret,  // Alterable, and shown only in a dump.
  read_only,
  status,    // Read only, and not stored.
  internal,  // Stored, and never shown.
};

struct Attribute : Column {
  Access access;
  std::vector<QueueType> queue_types;  // Empty for all.
  Value (*get)(const Definition&);
  void (*put)(Definition&, Value);         // Unchecked. Null if the value is derived, or never varies here.
  std::vector<ChannelType> channel_types;  // Empty for all.

  [[nodiscard]] bool is_settable() const { return access <= Access::secret; }
  [[nodiscard]] bool applies_to(const Definition& definition) const;
  [[nodiscard]] Status set(Definition& definition, Value value) const;
};

[[nodiscard]] std::span<const Attribute> attributes_of(Kind kind);
// Null if the kind has none such.
[[nodiscard]] const Attribute* find_attribute(Kind kind, std::string_view keyword);
[[nodiscard]] const Attribute* find_attribute(Kind kind, std::int32_t selector);

// Whether a topic that does not set it takes it from its parent.
[[nodiscard]] bool is_inherited(const Attribute& attribute);
[[nodiscard]] std::vector<const Attribute*> left_to_parent(const TopicDefinition& topic);

// "queue", "topic" and so on; also the kind under which the store keeps it.
[[nodiscard]] std::string_view noun_of(Kind kind);
[[nodiscard]] bool is_valid_name(std::string_view name, std::size_t longest = 48);
// Of a user or a group.
[[nodiscard]] bool is_valid_entity(std::string_view name);

[[nodiscard]] Definition blank_definition(Kind kind);

// Stored by keyword, so that an attribute can be added without a new format.
[[nodiscard]] std::string pack_definition(const Definition& definition);
[[nodiscard]] std::optional<Definition> unpack_definition(std::string_view noun, std::string_view record);

}  // namespace psgate::broker
