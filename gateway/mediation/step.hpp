// One of a mediation's STEPS, read from its text. docs/mediations.md has the syntax.
#pragma once

#include "broker/selector/subscription_filter.hpp"
#include "codec/pubsub/command.hpp"
#include "gateway/mediation/editing.hpp"

namespace psgate::gateway::mediation {

namespace actions {
struct ToDialect {
  std::optional<codec::Dialect> dialect;  // None for the data with no command.
};
struct ToCoding {
  std::optional<std::int32_t> ccsid, encoding;
};
struct Set {
  Name name;
  broker::PropertyValue value;
  std::string from;  // If it is not empty, the value is what this stands for in a selector.
};
struct Rename {
  Name from, to;
};
struct Remove {
  Name name;
};
struct Route {
  End to;
};
struct Copy {
  End to;
};
struct Drop {};
struct Ask {
  std::string subject;
  broker::Duration wait{5000};
};
}  // namespace actions

struct Step {
  using Action = std::variant<actions::ToDialect, actions::ToCoding, actions::Set, actions::Rename, actions::Remove,
                              actions::Route, actions::Copy, actions::Drop, actions::Ask>;

  // An error has its offset in the text.
  [[nodiscard]] static Result<Step> parse(std::string_view text);

  // Null unless it is a ROUTE or a COPY.
  [[nodiscard]] const End* destination() const;
  [[nodiscard]] bool is_final() const {
    return std::holds_alternative<actions::Route>(action) || std::holds_alternative<actions::Drop>(action);
  }

  std::string text;
  Action action;
  std::optional<broker::SubscriptionFilter> condition;
};

}  // namespace psgate::gateway::mediation
