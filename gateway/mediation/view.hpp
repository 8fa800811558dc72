// A message as selectors and filters see it, on any thread.
#pragma once

#include "broker/selector/esql/reading.hpp"
#include "broker/selector/subscription_filter.hpp"
#include "gateway/mediation/message.hpp"
#include "gateway/messages/readable_message.hpp"

namespace psgate::gateway::mediation {

// Valid until the message changes. Each part is read once, however many conditions ask.
class View {
 public:
  View(const Message& message, broker::WallTime now);
  View(const View&) = delete;
  View& operator=(const View&) = delete;

  [[nodiscard]] broker::PropertyValue value(std::string_view name) const;
  [[nodiscard]] Result<bool> satisfies(const broker::SubscriptionFilter& condition);
  [[nodiscard]] const ReadableMessage& readable() const { return readable_; }

 private:
  const broker::Entry entry_;
  const ReadableMessage readable_;
  broker::esql::Reading content_;
};

}  // namespace psgate::gateway::mediation
