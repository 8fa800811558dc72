#include "gateway/network/initiator.hpp"

#include "broker/transaction.hpp"
#include "codec/headers.hpp"
#include "codec/reader.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway::network {

Initiator::Initiator(broker::Broker& broker, Start start)
    : broker_(broker),
      start_(std::move(start)),
      consumer_(broker, broker.catalog().queue(broker::names::channel_initiation_queue),
                {.on_batch = [this](broker::Consumer::Batch one) { serve(one.front().position); }}) {
  if (const Status opened = consumer_.open_exclusively(); !opened)
    broker_.warn("no trigger will start a channel", opened.error());
  consumer_.request_later({});
}

void Initiator::serve(broker::Position position) {
  const broker::ChannelDefinition* triggered = nullptr;
  std::ignore = consumer_.consume(position, [&](broker::Transaction& transaction, const broker::Entry& trigger) {
    const auto channel = channel_for(trigger);
    triggered = channel.value_or(nullptr);
    if (channel) return Status();
    broker_.warn("a trigger message started no channel", channel.error());
    // It is then somebody's message.
    if (channel.error().reason == Reason::tm_error) {
      std::ignore = transaction.dead_letter(trigger, {consumer_.queue().name()}, channel.error());
    }
    return Status();
  });
  if (triggered != nullptr) start_(*triggered);
  consumer_.request_later({});
}

// As in MQ, TRIGDATA names it, or else the USERDATA of the process, or else it is the one that has the queue.
Result<const broker::ChannelDefinition*> Initiator::channel_for(const broker::Entry& trigger) const {
  const codec::Label label = descriptor_of(trigger, broker_.scheduler().now()).next;
  if (label.format != codec::formats::trigger) return fail(Reason::tm_error, "its Format is not MQTRIG");
  codec::Reader reader(trigger.content().data, label.coding);
  PSGATE_TRY(const codec::Tm message, codec::read<codec::Tm>(reader));
  const std::string_view name =
      codec::trim_space(message.trigger_data.empty() ? message.user_data : message.trigger_data);
  for (const auto& [key, channel] : broker_.catalog().all<broker::ChannelDefinition>()) {
    const bool is_meant = name.empty() ? channel.transmission_queue == message.q_name : channel.name == name;
    if (is_meant && channel.sends() && !channel.connection_names.empty()) return &channel;
  }
  return fail(Reason::channel_not_found, "no sender or server channel with a CONNAME {}",
              name.empty() ? fmt::format("has XMITQ({})", message.q_name) : "is called " + codec::quoted(name));
}

}  // namespace psgate::gateway::network
