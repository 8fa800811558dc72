// What a subscription selects by. A text that is an SQL92 selector is one; any other may be a filter on content.
#pragma once

#include <memory>

#include "broker/selector/selector.hpp"

namespace psgate::broker {

namespace esql {
struct Program;
class Reading;
}  // namespace esql

// The values are MQ's.
enum class SelectorType : std::int32_t { none = 0, standard = 1, extended = 2 };

class SubscriptionFilter {
 public:
  [[nodiscard]] static Result<SubscriptionFilter> compile(std::string_view text);
  // Of a text that compiles.
  [[nodiscard]] static SelectorType type_of(std::string_view text);

  [[nodiscard]] SelectorType type() const;
  [[nodiscard]] Status check_new() const { return selector_.check_new(); }

  // Fails with `content_error` if it needs a body that cannot be read, or too much work.
  [[nodiscard]] Result<bool> selects(const PropertyLookup& properties, esql::Reading& content) const;
  // For an extended one that does not: the condition at fault, and what it saw. This shows the message's data.
  [[nodiscard]] std::string why_not(const PropertyLookup& properties, esql::Reading& content) const;

 private:
  Selector selector_;
  std::shared_ptr<const esql::Program> extended_;
};

}  // namespace psgate::broker
