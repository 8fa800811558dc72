#include "broker/pubsub/outbox.hpp"

#include "broker/broker.hpp"
#include "broker/ledger.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

Result<QueuePtr> Outbox::open(IsShared is_shared) {
  Catalog& catalog = broker_.catalog;
  if (!catalog.queue(names::outbox)) {
    const auto defined = catalog.define(QueueDefinition{.name = std::string(names::outbox),
                                                        .description = "Publications that wait for NATS",
                                                        .put_inhibited = true,
                                                        .max_depth = 1'000'000,
                                                        .fifo = true});
    if (!defined) return refused(defined);
  }
  const QueuePtr queue = catalog.queue(names::outbox);
  if (queue->definition().type != QueueType::local) {
    return refuse(Reason::q_type_error, "{} must be a local queue", names::outbox);
  }
  return queue->open_input(InputMode::exclusive).map([&] {
    is_shared_ = std::move(is_shared);
    return queue_ = queue;
  });
}

void Outbox::close() {
  if (queue_) std::exchange(queue_, nullptr)->close_input();
}

Status Outbox::put(UnitOfWork& unit, const Entry& original, Delivery delivery) {
  if (const std::int32_t limit = queue_->definition().max_depth; queue_->depth() >= static_cast<std::size_t>(limit)) {
    return refuse(Reason::q_full, "{} is at its MAXDEPTH({}); see DISPLAY PUBSUB", names::outbox, limit);
  }
  if (auto space = original.envelope.persistent() ? check_space(broker_) : Status(); !space) return space;
  Envelope envelope = original.envelope;
  envelope.report_arrival = envelope.report_delivery = envelope.report_expiry = false;
  unit.put(queue_,
           {original.message, envelope, broker_.deliveries.share(std::move(delivery)), {}, broker_.scheduler.now()});
  return {};
}

void Outbox::offer_retained() {
  UnitOfWork unit(broker_);
  for (const auto& [topic, publication] : broker_.retained.by_topic()) {
    Delivery offer = *publication->delivery;
    if (std::exchange(offer.sharing, Sharing::catch_up) == Sharing::none) continue;
    if (!takes(topic, broker_.topics.resolve(topic))) continue;
    if (const auto offered = put(unit, *publication, std::move(offer)); !offered) {
      broker_.warn("a retained publication was not offered to a new gateway", offered.error());
    }
  }
  unit.commit();
}

}  // namespace psgate::broker
