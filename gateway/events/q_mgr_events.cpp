#include "gateway/events/q_mgr_events.hpp"

#include "gateway/events/ids.hpp"

namespace psgate::gateway::events {
namespace {

Event refusal(const Events& events, Qualifier qualifier, const std::string& user) {
  Event event = events.begin(Category::q_mgr, Reason::not_authorized);
  event.add(qualifier).add(ids::user_identifier, user, widths::user);
  return event;
}

void raise_about(Events& events, const Client& client, Event event) {
  event.add(ids::appl_type, client.appl_type)
      .add(ids::appl_name, client.appl_name, widths::appl_name)
      .add_if_known(ids::connection_name, client.address, widths::connection)
      .add_if_known(ids::channel_name, client.channel, widths::channel);
  events.raise(std::move(event));
}

void add_object(Event& event, const Events& events, const Object& object) {
  using enum broker::Kind;
  if (object.kind == queue) event.add(ids::q_name, object.name);
  if (object.kind == namelist) event.add(ids::namelist_name, object.name);
  if (object.kind == process) event.add(ids::process_name, object.name);
  if (object.kind == topic) {
    event.add_if_known(ids::topic_name, object.name).add_if_known(ids::topic_string, object.topic_string, 0);
  }
  if (object.q_mgr != events.q_mgr().name) event.add_if_known(ids::object_q_mgr_name, object.q_mgr);
}

void add_alias_target(Event& event, const broker::Catalog& catalog, const std::string& name) {
  const broker::QueueView alias = catalog.queue(name);
  if (!alias) return;
  const broker::QueueDefinition& defined = alias->definition();
  event.add(ids::base_object_name, defined.target).add(ids::base_type, static_cast<std::int64_t>(defined.target_type));
  if (const broker::QueueView target = catalog.queue(defined.target))
    event.add(ids::q_type, static_cast<std::int64_t>(target->definition().type));
}

// The one that a remote definition names, or else the one that has the other queue manager's name, or the default.
std::string transmission_queue_for(const broker::Catalog& catalog, const Object& object) {
  const bool is_here = object.q_mgr.empty() || object.q_mgr == catalog.queue_manager().name;
  broker::QueueView named = catalog.queue(is_here ? object.name : object.q_mgr);
  if (named && named->definition().type == broker::QueueType::alias) named = catalog.queue(named->definition().target);
  if (named && named->definition().type == broker::QueueType::remote) {
    if (!named->definition().transmission_queue.empty()) return named->definition().transmission_queue;
    named = catalog.queue(named->definition().remote_q_mgr);
  }
  return named ? named->name() : catalog.queue_manager().default_transmission_queue;
}

}  // namespace

void q_mgr_started(Events& events) {
  if (events.q_mgr().start_stop_events) events.raise(events.begin(Category::q_mgr, Reason::q_mgr_active));
}

void q_mgr_stopping(Events& events) {
  if (!events.q_mgr().start_stop_events) return;
  Event event = events.begin(Category::q_mgr, Reason::q_mgr_not_active);
  event.add(Qualifier::q_mgr_quiescing);
  events.raise(std::move(event));
  events.flush();  // While there are still readers waiting.
}

void open_failed(Events& events, const Client& client, const Object& object, std::int32_t options, Reason reason) {
  const broker::QueueManagerDefinition& q_mgr = events.q_mgr();
  const bool is_of_alias = reason == Reason::unknown_alias_base_q || reason == Reason::alias_base_q_type_error;
  const bool is_of_xmit_q = reason == Reason::unknown_xmit_q || reason == Reason::xmit_q_usage_error;
  const bool is_local = is_of_alias || reason == Reason::unknown_object_name;
  const bool is_remote =
      is_of_xmit_q || reason == Reason::unknown_remote_q_mgr || reason == Reason::remote_q_name_error;
  const bool is_refusal = reason == Reason::not_authorized;
  if (!(is_local && q_mgr.local_events) && !(is_remote && q_mgr.remote_events) &&
      !(is_refusal && q_mgr.authority_events)) {
    return;
  }
  Event event =
      is_refusal ? refusal(events, Qualifier::open_not_authorized, client.user) : events.begin(Category::q_mgr, reason);
  if (is_refusal) event.add(ids::open_options, options);
  add_object(event, events, object);
  if (is_of_alias) add_alias_target(event, events.broker().catalog(), object.name);
  if (is_of_xmit_q) event.add(ids::xmit_q_name, transmission_queue_for(events.broker().catalog(), object));
  raise_about(events, client, std::move(event));
}

void inhibited(Events& events, const Client& client, const Object& object, Reason reason) {
  if (!events.q_mgr().inhibit_events) return;
  Event event = events.begin(Category::q_mgr, reason);
  add_object(event, events, object);
  raise_about(events, client, std::move(event));
}

void connection_refused(Events& events, const Client& client) {
  if (!events.q_mgr().authority_events) return;
  raise_about(events, client, refusal(events, Qualifier::conn_not_authorized, client.user));
}

void password_refused(Events& events, const Client& client) {
  if (!events.q_mgr().authority_events) return;
  Event event = refusal(events, Qualifier::csp_not_authorized, client.user);
  event.add(ids::csp_user_identifier, client.user, 0);
  raise_about(events, client, std::move(event));
}

void deletion_refused(Events& events, const Client& client, const std::string& queue) {
  if (!events.q_mgr().authority_events) return;
  Event event = refusal(events, Qualifier::close_not_authorized, client.user);
  event.add(ids::q_name, queue);
  raise_about(events, client, std::move(event));
}

void subscription_refused(Events& events, const Client& client, const Object& topic, const std::string& name,
                          std::int32_t options) {
  if (!events.q_mgr().authority_events) return;
  Event event = refusal(events, Qualifier::sub_not_authorized, client.user);
  event.add(ids::sub_options, options).add_if_known(ids::sub_name, name, 0);
  add_object(event, events, topic);
  raise_about(events, client, std::move(event));
}

void command_refused(Events& events, const std::string& user, std::int32_t command) {
  if (!events.q_mgr().authority_events) return;
  Event event = refusal(events, Qualifier::cmd_not_authorized, user);
  event.add(ids::command, command);
  events.raise(std::move(event));
}

}  // namespace psgate::gateway::events
