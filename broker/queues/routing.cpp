#include "broker/queues/routing.hpp"

namespace psgate::broker {
namespace {

Result<Route> through_transmission_queue(const Catalog& catalog, Route route, Address remote, std::string_view name) {
  route.target = catalog.queue(name.empty() ? remote.q_mgr : name);
  if (!route.target && !name.empty()) return fail(Reason::unknown_xmit_q, "there is no transmission queue {}", name);
  if (!route.target) route.target = catalog.queue(catalog.queue_manager().default_transmission_queue);
  if (!route.target) {
    return fail(Reason::unknown_remote_q_mgr, "queue manager {} has no transmission queue, and there is no DEFXMITQ",
                remote.q_mgr);
  }
  if (const auto& queue = route.target->definition(); queue.type != QueueType::local || !queue.transmission) {
    return fail(Reason::xmit_q_usage_error, "{} is not a local queue with USAGE(XMITQ)", queue.name);
  }
  if (!route.named) route.named = route.target;
  route.remote = std::move(remote);
  return route;
}

// A remote definition with no RNAME is another name for a queue manager.
QueueView q_mgr_alias(const Catalog& catalog, std::string_view name) {
  const QueueView alias = catalog.queue(name);
  return alias && alias->definition().type == QueueType::remote && alias->definition().remote_name.empty() ? alias
                                                                                                           : nullptr;
}

Result<Route> towards(const Catalog& catalog, Route route, Address remote) {
  const QueueView alias = q_mgr_alias(catalog, remote.q_mgr);
  if (!alias) return through_transmission_queue(catalog, std::move(route), std::move(remote), {});
  if (!route.named) route.named = alias;
  const QueueDefinition& renamed = alias->definition();
  return through_transmission_queue(catalog, std::move(route), {remote.queue, renamed.remote_q_mgr},
                                    renamed.transmission_queue);
}

// An XMITQ decides by itself, even for this queue manager's name: the one at its other end may bear that too.
Result<Route> follow_remote_definition(const Catalog& catalog, Route route) {
  route.via = route.target;
  const QueueDefinition& remote = route.via->definition();
  if (remote.remote_name.empty()) return fail(Reason::remote_q_name_error, "{} has no RNAME", remote.name);
  if (remote.remote_q_mgr.empty()) return fail(Reason::unknown_remote_q_mgr, "{} has no RQMNAME", remote.name);
  const Address address{remote.remote_name, remote.remote_q_mgr};
  if (!remote.transmission_queue.empty()) {
    return through_transmission_queue(catalog, route, address, remote.transmission_queue);
  }
  if (!is_this_q_mgr(catalog, address.q_mgr)) return towards(catalog, route, address);
  route.target = catalog.queue(address.queue);
  if (route.target && route.target->definition().type == QueueType::local) return route;
  return fail(Reason::unknown_remote_q_mgr, "the RQMNAME of {} is this queue manager, which has no local queue {}",
              remote.name, address.queue);
}

Result<Route> resolve_here(const Catalog& catalog, std::string_view name) {
  Route route{.named = catalog.queue(name)};
  if (!route.named) return fail(Reason::unknown_object_name, "there is no queue {}", name);
  route.target = route.named;
  if (const auto& alias = route.named->definition(); alias.type == QueueType::alias) {
    const auto* topic = alias.target_type == TargetType::topic ? catalog.find_topic(alias.target) : nullptr;
    if (topic != nullptr) return Route{.named = route.named, .topic = topic->topic_string};
    route.target = alias.target_type == TargetType::queue ? catalog.queue(alias.target) : nullptr;
    if (!route.target) return fail(Reason::unknown_alias_base_q, "alias {} has no TARGET '{}'", name, alias.target);
    if (const QueueType type = route.target->definition().type; type == QueueType::alias || type == QueueType::model) {
      return fail(Reason::alias_base_q_type_error, "alias {} points to an alias or a model", name);
    }
  }
  return route.target->definition().type == QueueType::remote ? follow_remote_definition(catalog, route) : route;
}

bool ends_at_real_queue(const Route& route) {
  return !route.topic && route.target->definition().type != QueueType::model;
}

void settle(Envelope& envelope, std::int32_t priority, bool persistent) {
  if (envelope.priority == Envelope::priority_as_destination) envelope.priority = static_cast<std::int8_t>(priority);
  if (envelope.persistence == Persistence::as_destination) {
    envelope.persistence = persistent ? Persistence::yes : Persistence::no;
  }
}

}  // namespace

Status Route::check_put_allowed() const {
  for (const Queue* queue : {named.get(), via.get(), target.get()}) {
    if (queue == nullptr) continue;
    if (queue->deleted()) return fail(Reason::q_deleted, "queue {} has been deleted", queue->name());
    if (queue->definition().put_inhibited) {
      return fail(Reason::put_inhibited, "queue {} has PUT(DISABLED)", queue->name());
    }
  }
  return {};
}

bool is_this_q_mgr(const Catalog& catalog, std::string_view name) {
  const auto is_own = [&](std::string_view one) {
    return one.empty() || one == catalog.queue_manager().name || one == catalog.queue_manager().group;
  };
  if (is_own(name)) return true;
  const QueueView alias = q_mgr_alias(catalog, name);
  return alias && is_own(alias->definition().remote_q_mgr);
}

Result<Route> resolve(const Catalog& catalog, const Address& address) {
  if (is_this_q_mgr(catalog, address.q_mgr)) return resolve_here(catalog, address.queue);
  // A shared queue is as much here as on any other member, which a ReplyToQMgr may well name.
  if (std::ranges::count(catalog.queue_manager().group_members, address.q_mgr) > 0) {
    if (auto here = resolve_here(catalog, address.queue); here && here->target && here->target->is_shared())
      return here;
  }
  return towards(catalog, {}, address);
}

Result<Route> resolve_queue(const Catalog& catalog, const Address& address) {
  auto route = resolve(catalog, address);
  if (!route || ends_at_real_queue(*route)) return route;
  return fail(Reason::q_type_error, "{} leads to a topic or a model", address.queue);
}

Result<Route> resolve_destination(const Catalog& catalog, const Address& address) {
  auto route = resolve(catalog, address);
  if (!route) return route;
  if (route->topic) return fail(Reason::alias_base_q_type_error, "{} is an alias of a topic", address.queue);
  if (!ends_at_real_queue(*route)) return fail(Reason::q_type_error, "{} is a model queue", address.queue);
  // The broker would read its own output without end, and run it with the authority of whoever caused it.
  if (route->target->is_command_queue() || route->target->role() == Queue::Role::administration) {
    return fail(Reason::q_type_error, "{} is a command queue", address.queue);
  }
  return route;
}

void apply_defaults(Envelope& envelope, const QueueDefinition& destination) {
  settle(envelope, destination.default_priority, destination.default_persistent);
}

void apply_defaults(Envelope& envelope, const TopicPolicy& destination) {
  settle(envelope, destination.default_priority, destination.default_persistence == Persistence::yes);
}

}  // namespace psgate::broker
