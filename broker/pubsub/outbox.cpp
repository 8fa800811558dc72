#include "broker/pubsub/outbox.hpp"

#include "broker/core.hpp"
#include "broker/stored_entries.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

Result<QueueView> Outbox::provide_queue() {
  Catalog& catalog = core_.catalog;
  if (!catalog.queue(names::outbox)) {
    const auto defined = catalog.define(QueueDefinition{.name = std::string(names::outbox),
                                                        .description = "Publications that wait for NATS",
                                                        .put_inhibited = true,
                                                        .max_depth = 1'000'000,
                                                        .fifo = true});
    if (!defined) return failure_of(defined);
  }
  const QueuePtr queue = catalog.queue(names::outbox);
  if (queue->definition().type != QueueType::local) {
    return fail(Reason::q_type_error, "{} must be a local queue", names::outbox);
  }
  return queue_ = queue;
}

Status Outbox::put(UnitOfWork& unit, const Entry& original, Delivery delivery) {
  if (const std::int32_t limit = queue_->definition().max_depth; queue_->depth() >= static_cast<std::size_t>(limit)) {
    return fail(Reason::q_full, "{} is at its MAXDEPTH({}); see DISPLAY PUBSUB", names::outbox, limit);
  }
  if (auto space = original.envelope.persistent() ? check_space(core_) : Status(); !space) return space;
  Envelope envelope = original.envelope;
  envelope.report_arrival = envelope.report_delivery = envelope.report_expiry = false;
  unit.put(queue_,
           {original.message, envelope, core_.deliveries.share(std::move(delivery)), {}, core_.scheduler.now()});
  return {};
}

void Outbox::offer_retained() {
  UnitOfWork unit(core_);
  for (const auto& [topic, publication] : core_.retained.by_topic()) {
    Delivery offer = *publication->delivery;
    if (std::exchange(offer.sharing, Sharing::catch_up) == Sharing::none) continue;
    if (!takes(topic, core_.topics.resolve(topic))) continue;
    if (const auto offered = put(unit, *publication, std::move(offer)); !offered) {
      core_.warn("a retained publication was not offered to a new gateway", offered.error());
    }
  }
  unit.commit();
}

}  // namespace psgate::broker
