// The changes that steps make to a message. Any thread may make them.
#pragma once

#include "broker/selector/selector.hpp"
#include "codec/pubsub/command.hpp"
#include "gateway/mediation/message.hpp"

namespace psgate::gateway::mediation {

// Of something that a step can change, as a selector spells it.
struct Name {
  [[nodiscard]] static bool is_well_formed(std::string_view text);
  [[nodiscard]] static Result<Name> parse(std::string_view text);
  // Whether a selector could find anything by it.
  [[nodiscard]] static Status check_readable(std::string_view text);

  std::string field;              // Of the MQMD. If it is empty,
  std::vector<std::string> path;  // a property's folder, groups and name.
};

// NULL removes a property, and gives a field of the MQMD its initial value.
[[nodiscard]] Status set_value(Message& message, const Name& name, const broker::PropertyValue& value);
// Does nothing if the message has no such property.
[[nodiscard]] Status rename_value(Message& message, const Name& from, const Name& to);

// These fail where they would lose something that was not asked to go.
[[nodiscard]] Status convert_dialect(Message& message, std::optional<codec::Dialect> dialect);
[[nodiscard]] Status convert_coding(Message& message, std::optional<std::int32_t> ccsid,
                                    std::optional<std::int32_t> encoding);

// A segment's data is only a part of something, and the segments after it count on its length.
[[nodiscard]] Status check_whole(const Message& message);

}  // namespace psgate::gateway::mediation
