#include "gateway/mediation/view.hpp"

#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/fields/parts.hpp"
#include "gateway/messages/properties.hpp"

namespace psgate::gateway::mediation {
namespace {

// All of an entry but its content. A command's own topic counts as the message's.
broker::Entry entry_for(const Message& message, broker::WallTime now) {
  broker::Entry entry{.envelope = draft_of(message.md, {}, {broker::Principal::nobody()}, now).envelope,
                      .backout_count = message.md.backout_count};
  const auto command = codec::decode_command(message.payload());
  const bool has_own = command && !command->command.topics.empty();
  if (const std::string& topic = has_own ? command->command.topics.front() : message.topic; !topic.empty()) {
    entry.delivery = broker::share(broker::Delivery{.topics = {topic}});
  }
  return entry;
}

}  // namespace

View::View(const Message& message, broker::WallTime now)
    : entry_(entry_for(message, now)),
      readable_(entry_, message.md, message.data),
      content_([this](broker::esql::Part part) { return fields::read_part(readable_, part); }) {}

broker::PropertyValue View::value(std::string_view name) const { return look_up(readable_, name); }

Result<bool> View::satisfies(const broker::SubscriptionFilter& condition) {
  content_.work_left = broker::esql::shared_work;
  return condition.selects([this](std::string_view name) { return value(name); }, content_);
}

}  // namespace psgate::gateway::mediation
