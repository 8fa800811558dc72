// One table of attributes for each kind of object. It drives MQSC, MQINQ, MQSET and the store.
#pragma once

#include <span>

#include "broker/objects/definitions.hpp"
#include "broker/refusal.hpp"

namespace psgate::broker {

using Value = std::variant<std::int64_t, std::string, std::vector<std::string>>;

struct Word {
  std::string_view text;
  std::int64_t value;
};

struct Syntax {
  enum class Form {
    number,  // From `lowest` to `highest`, or one of the words.
    choice,  // One of the words.
    flag,    // One of the words, which MQSC writes with no keyword.
    name,    // Of an object, or empty. For this and the forms below, `highest` is the width in bytes.
    names,
    text,
    bytes,
  };

  Form form;
  std::int64_t lowest = 0, highest = 0;
  std::vector<Word> words;
};

enum class Access {
  alterable,
  at_creation,
  read_only,
  status,    // Read only, and not stored.
  internal,  // Stored, and never shown.
};

struct Attribute {
  std::string_view keyword;  // In MQSC and in the store.
  std::int32_t selector;     // In MQINQ and PCF; 0 if MQ has none.
  Syntax syntax;
  Access access;
  std::vector<QueueType> queue_types;  // Empty for all.
  Value (*get)(const Definition&);
  void (*put)(Definition&, Value);  // Unchecked.

  [[nodiscard]] bool applies_to(const Definition& definition) const;
  [[nodiscard]] Status set(Definition& definition, Value value) const;
};

[[nodiscard]] std::span<const Attribute> attributes_of(Kind kind);
// Null if the kind has none such.
[[nodiscard]] const Attribute* find_attribute(Kind kind, std::string_view keyword);
[[nodiscard]] const Attribute* find_attribute(Kind kind, std::int32_t selector);

// "queue", "topic" and so on; also the kind under which the store keeps it.
[[nodiscard]] std::string_view noun_of(Kind kind);
[[nodiscard]] bool is_valid_name(std::string_view name, std::size_t longest = 48);

// Stored by keyword, so that attributes can come and go without a new format.
[[nodiscard]] std::string pack_definition(const Definition& definition);
[[nodiscard]] std::optional<Definition> unpack_definition(std::string_view noun, std::string_view record);

}  // namespace psgate::broker
