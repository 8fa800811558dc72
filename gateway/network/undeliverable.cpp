#include "gateway/network/undeliverable.hpp"

#include "gateway/messages/descriptor.hpp"
#include "gateway/messages/mq_formats.hpp"

namespace psgate::gateway::network {

Result<Fate> dispose_of(broker::Transaction& transaction, const broker::ChannelDefinition& channel,
                        const broker::Entry& message, const broker::Address& to, const Error& cause,
                        log::Throttle& log) {
  namespace options = codec::report_options;
  const broker::Broker& broker = transaction.broker();
  const codec::Md md = descriptor_of(message, broker.scheduler().now());
  const std::string what = fmt::format("message {} for {}", codec::to_hex(codec::view_of(md.msg_id)), to.queue);
  Fate fate = Fate::discarded;
  if ((md.report & options::discard_msg) == 0) {
    const Status kept = channel.dead_lettering == broker::Gate::enabled
                            ? transaction.dead_letter(message, to, cause)
                            : fail(cause.reason, "the channel has USEDLQ(NO)");
    const bool may_be_lost = message.envelope.persistence == broker::Persistence::no &&
                             channel.non_persistent_speed == broker::MessageSpeed::fast;
    if (!kept && !may_be_lost) {
      return fail(cause.reason, "{} holds up the rest: {}; nor can it be dead-lettered: {}", what, cause.detail,
                  kept.error().detail);
    }
    if (kept) fate = Fate::dead_lettered;
  }
  if ((md.report & options::exception) != 0 && !md.reply_to_q.empty()) {
    transaction.report(message,
                       make_report(broker, message, options::exception, static_cast<std::int32_t>(cause.reason)));
  }
  log.write(log::Level::warning,
            fmt::format("channel {}: {} was {}: {}", channel.name, what,
                        fate == Fate::dead_lettered ? "dead-lettered" : "discarded", describe(cause)));
  return fate;
}

}  // namespace psgate::gateway::network
