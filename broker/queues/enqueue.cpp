#include "broker/queues/enqueue.hpp"

#include "broker/core.hpp"
#include "broker/intake.hpp"
#include "broker/stored_entries.hpp"

namespace psgate::broker {
namespace {

Status check_room(const Core& core, const Queue& queue, const Entry& entry) {
  const QueueDefinition& limits = queue.definition();
  if (entry.envelope.persistent() && queue.is_temporary()) {
    return fail(Reason::persistent_not_allowed, "{} is temporary, and takes no persistent messages", limits.name);
  }
  if (!core.formats.fits(entry, static_cast<std::size_t>(limits.max_message_length))) {
    return fail(Reason::msg_too_big_for_q, "with its headers, the message exceeds MAXMSGL({}) of queue {}",
                limits.max_message_length, limits.name);
  }
  if (queue.depth() >= static_cast<std::size_t>(limits.max_depth)) {
    return fail(Reason::q_full, "queue {} is at its MAXDEPTH({})", limits.name, limits.max_depth);
  }
  // Reports, responses and dead letters are as few as the messages that they are about. Deliveries are not.
  return entry.delivery && entry.envelope.persistent() ? check_space(core) : Status();
}

}  // namespace

Status enqueue(UnitOfWork& unit, const Route& route, Entry entry) {
  Core& core = unit.core();
  if (auto allowed = route.check_put_allowed(); !allowed) return allowed;
  apply_defaults(entry.envelope, route.named->definition());
  if (route.remote) entry = entry_of(core, core.formats.transmission(entry, *route.remote));
  if (auto room = check_room(core, *route.target, entry); !room) return room;

  const std::optional<Entry> reported = entry.envelope.report_arrival ? std::optional(entry) : std::nullopt;
  unit.put(route.target, std::move(entry));
  if (reported) send_report(unit, *reported, Report::arrival);
  return {};
}

}  // namespace psgate::broker
