#include "broker/queues/routing.hpp"

#include "broker/broker.hpp"
#include "broker/ledger.hpp"

namespace psgate::broker {
namespace {

Result<Route> through_transmission_queue(const Catalog& catalog, Route route, Address remote, std::string_view name) {
  route.target = catalog.queue(name.empty() ? remote.q_mgr : name);
  if (!route.target && !name.empty()) return refuse(Reason::unknown_xmit_q, "there is no transmission queue {}", name);
  if (!route.target) route.target = catalog.queue(catalog.queue_manager().default_transmission_queue);
  if (!route.target) {
    return refuse(Reason::unknown_remote_q_mgr, "queue manager {} has no transmission queue, and there is no DEFXMITQ",
                  remote.q_mgr);
  }
  if (const auto& queue = route.target->definition(); queue.type != QueueType::local || !queue.transmission) {
    return refuse(Reason::xmit_q_usage_error, "{} is not a local queue with USAGE(XMITQ)", queue.name);
  }
  if (!route.named) route.named = route.target;
  route.remote = std::move(remote);
  return route;
}

Result<Route> resolve_here(const Catalog& catalog, std::string_view name) {
  Route route{.named = catalog.queue(name)};
  if (!route.named) return refuse(Reason::unknown_object_name, "there is no queue {}", name);
  route.target = route.named;
  if (const auto& alias = route.named->definition(); alias.type == QueueType::alias) {
    const auto* topic = alias.target_type == TargetType::topic ? catalog.find_topic(alias.target) : nullptr;
    if (topic != nullptr) return Route{.named = route.named, .topic = topic->topic_string};
    route.target = alias.target_type == TargetType::queue ? catalog.queue(alias.target) : nullptr;
    if (!route.target) return refuse(Reason::unknown_alias_base_q, "alias {} has no TARGET '{}'", name, alias.target);
    if (const QueueType type = route.target->definition().type; type == QueueType::alias || type == QueueType::model) {
      return refuse(Reason::alias_base_q_type_error, "alias {} points to an alias or a model", name);
    }
  }
  if (route.target->definition().type != QueueType::remote) return route;

  route.via = route.target;
  const QueueDefinition& remote = route.via->definition();
  if (remote.remote_name.empty()) return refuse(Reason::remote_q_name_error, "{} has no RNAME", remote.name);
  if (remote.remote_q_mgr.empty() || remote.remote_q_mgr == catalog.queue_manager().name) {
    return refuse(Reason::unknown_remote_q_mgr, "the RQMNAME of {} must name another queue manager", remote.name);
  }
  return through_transmission_queue(catalog, route, {remote.remote_name, remote.remote_q_mgr},
                                    remote.transmission_queue);
}

void settle(Envelope& envelope, std::int32_t priority, bool persistent) {
  if (envelope.priority == Envelope::priority_as_destination) envelope.priority = static_cast<std::int8_t>(priority);
  if (envelope.persistence == Persistence::as_destination) {
    envelope.persistence = persistent ? Persistence::yes : Persistence::no;
  }
}

Status check_room(const Broker& broker, const Queue& queue, const Entry& entry) {
  const QueueDefinition& limits = queue.definition();
  if (entry.envelope.persistent() && queue.is_temporary()) {
    return refuse(Reason::persistent_not_allowed, "{} is temporary, and takes no persistent messages", limits.name);
  }
  if (!broker.formats.fits(entry, static_cast<std::size_t>(limits.max_message_length))) {
    return refuse(Reason::msg_too_big_for_q, "with its headers, the message exceeds MAXMSGL({}) of queue {}",
                  limits.max_message_length, limits.name);
  }
  if (queue.depth() >= static_cast<std::size_t>(limits.max_depth)) {
    return refuse(Reason::q_full, "queue {} is at its MAXDEPTH({})", limits.name, limits.max_depth);
  }
  // Reports, responses and dead letters are as few as the messages that they are about. Deliveries are not.
  return entry.delivery && entry.envelope.persistent() ? check_space(broker) : Status();
}

}  // namespace

Status Route::check_put_allowed() const {
  for (const Queue* queue : {named.get(), via.get(), target.get()}) {
    if (queue == nullptr) continue;
    if (queue->deleted()) return refuse(Reason::q_deleted, "queue {} has been deleted", queue->name());
    if (queue->definition().put_inhibited) {
      return refuse(Reason::put_inhibited, "queue {} has PUT(DISABLED)", queue->name());
    }
  }
  return {};
}

Result<Route> resolve(const Broker& broker, const Address& address) {
  const Catalog& catalog = broker.catalog;
  const std::string& here = catalog.queue_manager().name;
  if (address.q_mgr.empty() || address.q_mgr == here) return resolve_here(catalog, address.queue);

  // A remote definition with no RNAME is another name for a queue manager.
  const QueuePtr alias = catalog.queue(address.q_mgr);
  if (!alias || alias->definition().type != QueueType::remote || !alias->definition().remote_name.empty()) {
    return through_transmission_queue(catalog, {}, address, {});
  }
  const QueueDefinition& renamed = alias->definition();
  if (renamed.remote_q_mgr.empty() || renamed.remote_q_mgr == here) return resolve_here(catalog, address.queue);
  return through_transmission_queue(catalog, {.named = alias}, {address.queue, renamed.remote_q_mgr},
                                    renamed.transmission_queue);
}

Result<Route> resolve_queue(const Broker& broker, const Address& address) {
  auto route = resolve(broker, address);
  if (!route || (!route->topic && route->target->definition().type != QueueType::model)) return route;
  return refuse(Reason::q_type_error, "{} leads to a topic or a model", address.queue);
}

Result<Route> resolve_destination(const Broker& broker, const Address& address) {
  auto route = resolve(broker, address);
  if (!route) return route;
  if (route->topic) return refuse(Reason::alias_base_q_type_error, "{} is an alias of a topic", address.queue);
  if (route->target->definition().type == QueueType::model) {
    return refuse(Reason::q_type_error, "{} is a model queue", address.queue);
  }
  // The broker would read its own output without end, and run it with the authority of whoever caused it.
  if (route->target->is_command_queue() || route->target->name() == names::admin_queue) {
    return refuse(Reason::q_type_error, "{} is a command queue", address.queue);
  }
  return route;
}

void apply_defaults(Envelope& envelope, const QueueDefinition& destination) {
  settle(envelope, destination.default_priority, destination.default_persistent);
}

void apply_defaults(Envelope& envelope, const TopicPolicy& destination) {
  settle(envelope, destination.default_priority, destination.default_persistence == Persistence::yes);
}

Status enqueue(UnitOfWork& unit, const Route& route, Entry entry) {
  Broker& broker = unit.broker();
  if (auto allowed = route.check_put_allowed(); !allowed) return allowed;
  apply_defaults(entry.envelope, route.named->definition());
  if (route.remote) entry = broker.admit(broker.formats.transmission(entry, *route.remote));
  if (auto room = check_room(broker, *route.target, entry); !room) return room;

  const std::optional<Entry> reported = entry.envelope.report_arrival ? std::optional(entry) : std::nullopt;
  unit.put(route.target, std::move(entry));
  if (reported) send_report(unit, *reported, Report::arrival);
  return {};
}

Status send(UnitOfWork& unit, const Address& address, Entry entry) {
  const auto route = resolve_destination(unit.broker(), address);
  if (!route) return refused(route);
  if (route->target->is_temporary()) entry.envelope.persistence = Persistence::no;
  return enqueue(unit, *route, std::move(entry));
}

Status send_on_behalf(UnitOfWork& unit, const Address& address, Entry entry) {
  const Principal& asker = entry.content().provenance.principal;
  if (auto allowed = unit.broker().authorities.check_destination(asker, address); !allowed) return allowed;
  return send(unit, address, std::move(entry));
}

Status dead_letter(UnitOfWork& unit, const Entry& entry, const Address& destination, Reason cause) {
  Broker& broker = unit.broker();
  const QueueManagerDefinition& q_mgr = broker.catalog.queue_manager();
  if (q_mgr.dead_letter_queue.empty()) return refuse(Reason::unknown_object_name, "the queue manager has no DEADQ");
  const Address named{destination.queue, destination.q_mgr.empty() ? q_mgr.name : destination.q_mgr};
  return send(unit, {q_mgr.dead_letter_queue}, broker.admit(broker.formats.dead_letter(entry, named, cause))).map([&] {
    ++broker.statistics.dead_letters;
  });
}

void send_or_dead_letter(UnitOfWork& unit, AddressedDraft message) {
  Broker& broker = unit.broker();
  const Entry entry = broker.admit(std::move(message.draft));
  const auto sent = send_on_behalf(unit, message.to, entry);
  if (sent) return;
  const auto kept = dead_letter(unit, entry, message.to, sent.error().reason);
  broker.warn(fmt::format("a report for {} was {}", message.to.queue, kept ? "dead-lettered" : "discarded"),
              sent.error());
}

void send_report(UnitOfWork& unit, const Entry& about, Report kind) {
  send_or_dead_letter(unit, unit.broker().formats.report(about, kind));
}

}  // namespace psgate::broker
