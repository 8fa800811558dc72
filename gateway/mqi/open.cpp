// MQOPEN and MQCLOSE.
#include "gateway/events/q_mgr_events.hpp"
#include "gateway/messages/pcf_values.hpp"
#include "gateway/mqi/application.hpp"
#include "gateway/mqi/counting.hpp"
#include "gateway/mqi/distribution_list.hpp"

namespace psgate::gateway {
namespace opening {
namespace {

using namespace wire::open_options;
using namespace wire::common_options;

constexpr std::int32_t any_access = any_input | browse | output | inquire | set;
constexpr std::int32_t any_binding = bind_on_open | bind_not_fixed | bind_on_group;
// Binding matters only in a cluster.
constexpr std::int32_t known_options = any_access | save_all_context | any_context | alternate_user_authority |
                                       fail_if_quiescing | resolve_local_q | resolve_names | any_binding |
                                       no_read_ahead | read_ahead | co_op | no_multicast;

Status check_options(std::int32_t options) {
  const auto bad = [&](std::string_view why) {
    return fail(Reason::options_error, "open options {:#x} {}", options, why);
  };
  if ((options & ~known_options) != 0) return bad("include one that is not supported");
  if ((options & any_access) == 0) return bad("ask for no access");
  if (has_several(options, any_input) || has_several(options, any_binding) ||
      has_several(options, read_ahead | no_read_ahead))
    return bad("contradict each other");
  if ((options & save_all_context) != 0 && (options & any_input) == 0) return bad("save context without input");
  if ((options & co_op) != 0 && (options & browse) == 0) return bad("co-operate without browsing");
  if ((options & any_context) != 0 && (options & output) == 0) return bad("pass or set context without output");
  return {};
}

broker::Rights other_rights_for(std::int32_t options) {
  namespace rights = broker::rights;
  constexpr std::pair<std::int32_t, broker::Rights> needs[] = {{inquire, rights::inq},
                                                               {set, rights::set},
                                                               {pass_identity_context, rights::passid},
                                                               {pass_all_context, rights::passall},
                                                               {set_identity_context, rights::setid},
                                                               {set_all_context, rights::setall}};
  broker::Rights needed = 0;
  for (const auto& [option, right] : needs) needed |= (options & option) != 0 ? right : 0;
  return needed;
}

broker::OpenRequest request_of(const Application& application, const wire::OpenCall& call) {
  const auto has = [&](std::int32_t option) { return (call.options & option) != 0; };
  return {.input = static_cast<broker::InputMode>(call.options & any_input),
          .browse = has(browse),
          .output = has(output),
          .co_operative = has(co_op),
          .selector = call.od.selection_string.text,
          .other_rights = other_rights_for(call.options),
          .alternate = application.alternate(has(alternate_user_authority), call.od.alternate_user_id)};
}

Result<OpenObject> open_topic(Application& application, wire::OpenCall& call) {
  wire::Od& od = call.od;
  if ((call.options & (any_access | save_all_context)) != output) {
    return fail(Reason::option_not_valid_for_type, "a topic can be opened only for output; to read it, use MQSUB");
  }
  const auto* object = application.broker().catalog().find_topic(od.object_name);
  if (object == nullptr && !od.object_name.empty()) {
    return fail(Reason::unknown_object_name, "there is no topic {}", codec::quoted(od.object_name));
  }
  broker::OpenRequest request = request_of(application, call);
  request.topic = broker::join_topic(object != nullptr ? object->topic_string : "", od.object_string.text);
  PSGATE_TRY(auto handle, broker::Handle::open(application.session, request));
  od.res_object_string.answer(*request.topic);
  od.resolved_type = wire::object_types::topic;
  return OpenObject{call.options, broker::Kind::topic, od.object_name, std::move(handle)};
}

bool may_read_ahead(const Peer& peer, std::int32_t options, broker::ReadAhead by_default) {
  if (peer.max_conversations == 0 || (options & (any_input | browse)) == 0) return false;
  if (by_default == broker::ReadAhead::disabled || (options & no_read_ahead) != 0) return false;
  return by_default == broker::ReadAhead::yes || (options & read_ahead) != 0;
}

Result<OpenObject> open_queue(Application& application, wire::OpenCall& call, bool managed) {
  wire::Od& od = call.od;
  const std::string& here = application.broker().catalog().queue_manager().name;
  broker::OpenRequest request = request_of(application, call);
  request.address = {od.object_name, od.object_q_mgr_name == here ? "" : od.object_q_mgr_name};
  request.dynamic_name = od.dynamic_q_name;
  request.managed = managed;
  PSGATE_TRY(auto handle, broker::Handle::open(application.session, request));
  const broker::Route& route = handle->route();
  if (handle->created_its_queue()) od.object_name = route.named->name();
  OpenObject object{.options = call.options, .name = route.named->name()};
  if (may_read_ahead(application.peer, call.options, route.named->definition().default_read_ahead)) {
    object.read_ahead = ReadAheadState::yes;
  }
  const bool shows_remote = route.remote && (call.options & resolve_local_q) == 0;
  object.resolved = shows_remote ? *route.remote : broker::Address{route.target ? route.target->name() : "", here};
  od.res_object_string.answer(route.topic.value_or(""));
  od.resolved_type = route.topic ? wire::object_types::topic : wire::object_types::queue;
  object.queue = std::move(handle);
  od.resolved_q_name = object.resolved.queue;
  od.resolved_q_mgr_name = object.resolved.q_mgr;
  od.destinations = {route.remote ? 0 : 1, route.remote ? 1 : 0};
  return object;
}

Result<OpenObject> open_other(const Application& application, const wire::OpenCall& call, broker::Kind kind) {
  if ((call.options & ~(inquire | alternate_user_authority | fail_if_quiescing)) != 0) {
    return fail(Reason::option_not_valid_for_type, "only a queue can be opened for more than inquiry");
  }
  PSGATE_CHECK(application.broker().catalog().describe(kind, call.od.object_name));
  PSGATE_CHECK(application.broker().authorities().check(application.session.principal, kind, call.od.object_name,
                                                        broker::rights::inq));
  return OpenObject{.options = call.options, .kind = kind, .name = call.od.object_name};
}

Result<OpenObject> open_by_type(Application& application, wire::OpenCall& call, bool managed) {
  switch (call.od.object_type) {
    case wire::object_types::queue:
      return open_queue(application, call, managed);
    case wire::object_types::topic:
      return open_topic(application, call);
    case wire::object_types::namelist:
      return open_other(application, call, broker::Kind::namelist);
    case wire::object_types::process:
      return open_other(application, call, broker::Kind::process);
    case wire::object_types::queue_manager:
      return open_other(application, call, broker::Kind::queue_manager);
    default:
      return fail(Reason::object_type_error, "objects of type {} cannot be opened", call.od.object_type);
  }
}

void report_failure(const Application& application, const wire::OpenCall& call, Reason reason) {
  using broker::Kind;
  const wire::Od& od = call.od;
  if (od.object_name == policy_queue) return;
  events::Object object{Kind::queue, od.object_name, od.object_q_mgr_name, od.object_string.text};
  for (const Kind kind : {Kind::topic, Kind::namelist, Kind::process, Kind::queue_manager}) {
    if (object_type_number(kind) == od.object_type) object.kind = kind;
  }
  events::Client client = application.as_client();
  if ((call.options & alternate_user_authority) != 0) client.user = od.alternate_user_id;
  open_failed(application.applications.events, client, object, call.options, reason);
}

Status dispose(OpenObject& object, std::int32_t option) {
  using namespace wire::close_options;
  if (option == 0) return {};
  if ((option & ~(delete_if_empty | delete_purge | keep_sub | remove_sub)) != 0 || has_several(option, option)) {
    return fail(Reason::options_error, "close options {:#x} are not supported, or contradict each other", option);
  }
  if ((option & (keep_sub | remove_sub)) == 0) {
    if (!object.queue) return fail(Reason::option_not_valid_for_type, "only a dynamic queue can be deleted");
    return object.queue->dispose(static_cast<broker::Disposal>(option));
  }
  if (!object.subscription) return fail(Reason::option_not_valid_for_type, "the handle is not a subscription's");
  if (option == remove_sub) return object.subscription->remove();
  const auto kept = object.subscription->subscription();
  if (!kept || (*kept)->terms->durable == broker::Durable::yes) return {};
  return fail(Reason::option_not_valid_for_type, "only a durable subscription can be kept");
}

}  // namespace
}  // namespace opening

Result<OpenObject> open_object(Application& application, wire::OpenCall& call, bool managed) {
  using namespace opening;
  PSGATE_CHECK(application.check_quiescing(call.options));
  PSGATE_CHECK(check_options(call.options));
  if (!call.od.selection_string.text.empty() && call.od.object_type != wire::object_types::queue) {
    return fail(Reason::selector_invalid_for_type, "only a queue can be opened with a selection string");
  }
  auto opened = open_by_type(application, call, managed);
  if (!opened) report_failure(application, call, opened.error().reason);
  return opened;
}

wire::ObjectDefaults defaults_of(const Application& application, const OpenObject& object) {
  using namespace opening;
  if (!object.queue) return {};
  const broker::Route& route = object.queue->route();
  if (!route.named) {
    const broker::ResolvedTopic topic = application.broker().topics().resolve(*route.topic);
    return {static_cast<std::int32_t>(topic.default_persistence), static_cast<std::int32_t>(topic.default_response), 0,
            0};
  }
  const broker::QueueDefinition& queue = route.named->definition();
  return {queue.default_persistent ? 1 : 0, static_cast<std::int32_t>(queue.default_response),
          static_cast<std::int32_t>(queue.default_read_ahead), static_cast<std::int32_t>(queue.property_control)};
}

Result<Opened> mqopen(Application& application, wire::OpenCall& call) {
  using namespace opening;
  if (call.od.recs_present != 0) return open_list(application, call);
  PSGATE_CHECK(application.check_room_for(call.od));
  PSGATE_TRY(OpenObject object, open_object(application, call));
  if (call.fopa) call.fopa->defaults = defaults_of(application, object);
  return Opened{application.keep(std::move(object))};
}

Status mqclose(Application& application, wire::Handle handle, const wire::CloseCall& call) {
  using namespace opening;
  const auto object = application.object(handle);
  Status closed =
      object.and_then([&](OpenObject* open) { return dispose(*open, call.options & ~wire::close_options::quiesce); });
  counting::close(application, object.value_or(nullptr), call.options, closed.has_value());
  if (!closed && closed.error().reason == Reason::not_authorized && (*object)->queue)
    deletion_refused(application.applications.events, application.as_client(), (*object)->name);
  if (closed) application.release(handle);
  return closed;
}

}  // namespace psgate::gateway
