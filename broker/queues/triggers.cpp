#include "broker/queues/triggers.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/queues/routing.hpp"

namespace psgate::broker {
namespace {

bool is_armed(const Queue& queue) {
  const QueueDefinition& definition = queue.definition();
  if (!definition.triggering || definition.get_inhibited || definition.type != QueueType::local || queue.deleted()) {
    return false;
  }
  return definition.trigger_type == TriggerType::every ||
         (definition.trigger_type != TriggerType::none && queue.input_handles() == 0);
}

std::size_t waiting(Queue& queue) { return queue.entries().count_from_priority(queue.definition().trigger_priority); }

bool has_enough(Queue& queue) {
  const QueueDefinition& definition = queue.definition();
  const std::int32_t needed = definition.trigger_type == TriggerType::depth ? definition.trigger_depth : 1;
  return waiting(queue) >= static_cast<std::size_t>(needed);
}

bool takes_dead_letters(const Core& core, const Queue& queue) {
  const auto route = resolve(core.catalog, {core.catalog.queue_manager().dead_letter_queue});
  return route && route->target.get() == &queue;
}

void send_trigger(Core& core, const Queue& queue, AddressedDraft message) {
  UnitOfWork unit(core);
  const Principal authority = Principal::queue_manager();  // Whoever set INITQ had to be allowed to put there.
  // Dead-lettered, the dead-letter queue's own trigger would trigger it again, without end.
  if (!takes_dead_letters(core, queue)) {
    send_or_dead_letter(unit, std::move(message), authority);
  } else if (const auto sent = accept(unit, {std::move(message.draft), message.to, authority, Source::broker}); !sent) {
    core.warn(fmt::format("queue {} was not triggered", queue.name()), sent.error());
  }
  unit.commit();
}

void fire(Core& core, Queue& queue) {
  const QueueDefinition& definition = queue.definition();
  const QueuePtr monitored = core.catalog.queue(definition.initiation_queue);
  if (!monitored || monitored->input_handles() == 0) return;
  if (monitored->definition().get_inhibited || monitored->definition().put_inhibited) return;
  // A monitor that triggered itself would never rest.
  if (monitored->definition().triggering && monitored->definition().trigger_type == TriggerType::every) return;
  const auto* process = core.catalog.find<ProcessDefinition>(definition.process);
  if (process == nullptr && !definition.transmission) {
    return core.warn(fmt::format("queue {} was not triggered", definition.name),
                     {Reason::unknown_object_name, fmt::format("there is no process '{}'", definition.process)});
  }

  Draft trigger = core.formats.trigger(definition, process != nullptr ? *process : ProcessDefinition());
  // Before the trigger is sent, since its arrival can lead back here.
  queue.last_triggered = core.scheduler.now();
  if (definition.trigger_type == TriggerType::depth) {
    QueueDefinition disarmed = definition;  // Until the application switches it on again.
    disarmed.triggering = false;
    std::ignore = core.catalog.alter(std::move(disarmed));
  }
  send_trigger(core, queue, {{monitored->name()}, std::move(trigger)});
}

}  // namespace

void trigger_for_arrival(Core& core, Queue& queue, std::int32_t priority) {
  if (!is_armed(queue) || priority < queue.definition().trigger_priority || !has_enough(queue)) return;
  const Duration interval(core.catalog.queue_manager().trigger_interval_ms);
  const bool is_due = waiting(queue) == 1 || core.scheduler.now() - queue.last_triggered >= interval;
  if (queue.definition().trigger_type != TriggerType::first || is_due) fire(core, queue);
}

void trigger_for_backlog(Core& core, Queue& queue) {
  if (is_armed(queue) && queue.input_handles() == 0 && has_enough(queue)) fire(core, queue);
}

void trigger_queues_served_by(Core& core, const Queue& initiation_queue) {
  if (initiation_queue.definition().lifetime != Lifetime::predefined) return;
  for (const QueuePtr& queue : core.catalog.queues_initiated_by(initiation_queue.name())) {
    trigger_for_backlog(core, *queue);
  }
}

}  // namespace psgate::broker
