// The table that names each verb, parameter and option in all three dialects, and moves values in and out of a Command.
#pragma once

#include <functional>
#include <span>

#include "codec/pubsub/command.hpp"

namespace psgate::codec {

struct OptionWord {
  std::string_view word;
  std::int32_t bit;
  bool in_psc = true;
};

struct Parameter {
  struct Options {
    std::int32_t Command::* member;
    std::span<const OptionWord> words;
    Reason reason;
  };
  struct Name {  // Blank-padded by many senders.
    std::optional<std::string> Command::* member;
  };
  struct Data {
    bool is_integer;
  };
  using Slot = std::variant<Options, Name, Data, std::optional<std::string> Command::*,
                            std::optional<std::int32_t> Command::*, std::vector<std::string> Command::*>;

  Param id;
  std::string_view rfh1, psc;  // Empty where the dialect lacks the parameter,
  std::int32_t pcf;            // or 0.
  Slot slot;
  unsigned verbs;

  [[nodiscard]] bool allowed_on(Verb verb) const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] std::string_view display_name() const { return psc.empty() ? rfh1 : psc; }
};

[[nodiscard]] const Parameter& parameter(Param id);
// These give null for a name that the dialect does not have.
[[nodiscard]] const Parameter* find_rfh1_parameter(std::string_view name);
[[nodiscard]] const Parameter* find_psc_parameter(std::string_view name);
[[nodiscard]] const Parameter* find_pcf_parameter(std::int32_t id);

[[nodiscard]] std::string_view word_of(Verb verb);
[[nodiscard]] std::optional<Verb> find_verb(std::string_view word);
// "RetainPub, NoReg".
[[nodiscard]] std::string describe_options(Param options, std::int32_t bits);

struct Item {
  const Parameter* parameter;
  Value value;
};

using ValueView = std::variant<std::string_view, std::int32_t>;

[[nodiscard]] std::string text_of(const Value& value);
// The text itself, or the number's digits, which are put in `room`.
[[nodiscard]] std::string_view text_of(ValueView value, std::string& room);

enum class Refusal { none, repeated, not_an_option, not_an_integer, bad_topic };

// Stores a value as a dialect gives it: an option as a word or a sum, a number as digits, a topic with its escapes.
// The command's verb must be set.
[[nodiscard]] Refusal store_value(Command& command, const Parameter& parameter, const ValueView& value,
                                  Dialect dialect);
// The same, with a refusal put into words.
[[nodiscard]] Checked<void> add_item(Command& command, const Item& item, Dialect dialect);

// The reverse. Includes the parameters that the dialect lacks, which its encoder must carry some other way or leave
// out. A view lasts only for the call that shows it.
using ItemVisitor = std::function<void(const Parameter&, const ValueView&)>;
void visit_items(const Command& command, Dialect dialect, const ItemVisitor& visit);
[[nodiscard]] std::vector<Item> items_of(const Command& command, Dialect dialect);

// Whether a topic and its spelling with `%` escapes differ.
[[nodiscard]] inline bool has_special_character(std::string_view topic) {
  constexpr auto none = std::string_view::npos;
  return topic.find('*') != none || topic.find('?') != none || topic.find('%') != none;
}

// Such a topic ends in one that somebody has registered, perhaps with wildcards, and so is held as it is spelt.
[[nodiscard]] inline bool is_metatopic(std::string_view topic) {
  return topic.starts_with("MQ/S/") || topic.starts_with("MQ/SA/");
}

// Whether only the broker may publish on it. Message Broker, whose dialect RFH2 is, did not reserve the rest of MQ/.
[[nodiscard]] inline bool is_reserved_topic(std::string_view topic, Dialect dialect) {
  return dialect == Dialect::rfh2 ? is_metatopic(topic) : topic.starts_with("MQ/");
}

}  // namespace psgate::codec
