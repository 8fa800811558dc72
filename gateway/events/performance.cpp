#include "gateway/events/performance.hpp"

#include <algorithm>

#include "gateway/events/ids.hpp"

namespace psgate::gateway::events {
namespace {

using broker::ArmedEvents;
using broker::QueueUse;
using broker::ServiceEvent;

// These two give no reason if there is no event.
Reason judge_depth(const broker::Queue& queue, QueueUse use, ArmedEvents& armed) {
  const broker::QueueDefinition& limits = queue.definition();
  const std::int64_t depth = static_cast<std::int64_t>(queue.depth()) * 100, room = limits.max_depth;
  if (use == QueueUse::put && armed.depth_high && depth >= room * limits.depth_high_percent) {
    armed.depth_high = false;
    armed.depth_low = armed.full = true;
    return Reason::q_depth_high;
  }
  if (use == QueueUse::get && armed.depth_low && depth <= room * limits.depth_low_percent) {
    armed.depth_low = false;
    armed.depth_high = armed.full = true;
    return Reason::q_depth_low;
  }
  if (use == QueueUse::refused_as_full && armed.full) {
    armed.full = false;
    armed.depth_low = true;
    return Reason::q_full;
  }
  return Reason::none;
}

Reason judge_service(const broker::Broker& broker, const broker::Queue& queue, QueueUse use, ArmedEvents& armed) {
  const bool was_empty = use == QueueUse::put && queue.depth() == 1;
  if (armed.service == ServiceEvent::none || was_empty || use == QueueUse::refused_as_full) return Reason::none;
  const bool is_late =
      broker.scheduler().now() - queue.unserved_since() > broker::Duration(queue.definition().service_interval_ms);
  if (armed.service == ServiceEvent::high && is_late) {
    armed.service = ServiceEvent::ok;
    return Reason::q_service_interval_high;
  }
  if (armed.service == ServiceEvent::ok && !is_late && use == QueueUse::get) {
    armed.service = ServiceEvent::high;
    return Reason::q_service_interval_ok;
  }
  return Reason::none;
}

}  // namespace

void judge_performance(Events& events, const broker::Queue& queue, QueueUse use) {
  broker::Broker& broker = events.broker();
  ArmedEvents armed = queue.definition().armed;
  const Reason service = judge_service(broker, queue, use, armed), depth = judge_depth(queue, use, armed);
  if (service == Reason::none && depth == Reason::none) return;
  if (std::ranges::count(broker::names::event_queues, queue.name()) > 0) return;

  const broker::WallTime now = broker.scheduler().now();
  const auto counted = queue.activity.since_reset(queue.depth());
  for (const Reason reason : {service, depth}) {
    if (reason == Reason::none) continue;
    Event event = events.begin(Category::performance, reason);
    event.add(ids::base_object_name, queue.name())
        .add(ids::time_since_reset, std::chrono::floor<std::chrono::seconds>(now - counted.start).count())
        .add(ids::high_q_depth, static_cast<std::int64_t>(counted.high_depth))
        .add(ids::msg_enq_count, static_cast<std::int64_t>(counted.puts))
        .add(ids::msg_deq_count, static_cast<std::int64_t>(counted.gets));
    events.raise(std::move(event));
  }
  queue.activity.reset(now, queue.depth());
  broker.administration().arm(queue, armed);
}

}  // namespace psgate::gateway::events
