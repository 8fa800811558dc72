#include "broker/queues/enqueue.hpp"

#include "broker/core.hpp"
#include "broker/group/mirror.hpp"
#include "broker/intake.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {

Status check_queue_takes(const Core& core, const Queue& queue, const Entry& entry) {
  const QueueDefinition& limits = queue.definition();
  if (entry.envelope.persistent() && queue.is_temporary()) {
    return fail(Reason::persistent_not_allowed, "{} is temporary, and takes no persistent messages", limits.name);
  }
  if (!core.formats.fits(entry, static_cast<std::size_t>(limits.max_message_length))) {
    return fail(Reason::msg_too_big_for_q, "with its headers, the message exceeds MAXMSGL({}) of queue {}",
                limits.max_message_length, limits.name);
  }
  return {};
}

Status check_depth(const Queue& queue) {
  const std::int32_t limit = queue.definition().max_depth;
  if (std::cmp_less(queue.depth(), limit)) return {};
  editable(queue).note_use(QueueUse::refused_as_full);
  return fail(Reason::q_full, "queue {} is at its MAXDEPTH({})", queue.name(), limit);
}

Status fit_to_route(Core& core, const Route& route, Entry& entry) {
  PSGATE_CHECK(route.check_put_allowed());
  if (route.target->role() == Queue::Role::delay) {
    return fail(Reason::put_inhibited, "nothing can be sent to {}, where delayed messages wait", names::delay_queue);
  }
  apply_defaults(entry.envelope, route.named->definition());
  if (route.remote) entry = entry_of(core, core.formats.transmission(entry, *route.remote));
  return check_queue_takes(core, *route.target, entry);
}

Status enqueue(UnitOfWork& unit, const Route& route, Entry entry) {
  Core& core = unit.core();
  PSGATE_CHECK(fit_to_route(core, route, entry));
  PSGATE_CHECK(check_depth(*route.target));
  if (core.group) PSGATE_CHECK(core.group->mirror().check_put(*route.target, entry));
  // Reports, responses and dead letters are as few as the messages that they are about. Deliveries are not.
  if (entry.delivery && entry.envelope.persistent()) PSGATE_CHECK(check_space(core));

  const std::optional<Entry> reported = entry.envelope.report_arrival ? std::optional(entry) : std::nullopt;
  unit.put(route.target, std::move(entry));
  if (reported) send_report(unit, *reported, Report::arrival);
  return {};
}

}  // namespace psgate::broker
