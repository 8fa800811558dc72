// MQOPEN and MQCLOSE.
#include "gateway/mqi/application.hpp"

namespace psgate::gateway {
namespace {

using namespace wire::open_options;
using namespace wire::common_options;

constexpr std::int32_t any_access = any_input | browse | output | inquire | set;
constexpr std::int32_t any_binding = bind_on_open | bind_not_fixed | bind_on_group;
// Binding matters only in a cluster, and read-ahead is a hint.
constexpr std::int32_t known_options = any_access | save_all_context | any_context | alternate_user_authority |
                                       fail_if_quiescing | resolve_local_q | resolve_names | any_binding |
                                       no_read_ahead | read_ahead;

Status check_options(std::int32_t options) {
  const auto bad = [&](std::string_view why) {
    return fail(Reason::options_error, "open options {:#x} {}", options, why);
  };
  if ((options & ~known_options) != 0) return bad("include one that is not supported");
  if ((options & any_access) == 0) return bad("ask for no access");
  if (has_several(options, any_input) || has_several(options, any_binding)) return bad("contradict each other");
  if ((options & save_all_context) != 0 && (options & any_input) == 0) return bad("save context without input");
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

std::optional<broker::Principal> alternate_of(const Application& application, const wire::OpenCall& call) {
  if ((call.options & alternate_user_authority) == 0 ||
      application.session.principal.trust == broker::Trust::unchecked) {
    return std::nullopt;
  }
  const std::string& user = call.od.alternate_user_id;
  return broker::Principal{user.empty() ? std::string(broker::entities::nobody) : user, broker::Trust::assigned};
}

Result<OpenObject> open_queue(Application& application, wire::OpenCall& call) {
  wire::Od& od = call.od;
  const std::string& here = application.broker().catalog.queue_manager().name;
  const broker::OpenRequest request{
      .address = {od.object_name, od.object_q_mgr_name == here ? "" : od.object_q_mgr_name},
      .dynamic_name = od.dynamic_q_name,
      .input = static_cast<broker::InputMode>(call.options & any_input),
      .browse = (call.options & browse) != 0,
      .output = (call.options & output) != 0,
      .other_rights = other_rights_for(call.options),
      .alternate = alternate_of(application, call)};
  PSGATE_TRY(auto handle, lift(broker::Handle::open(application.session, request)));
  const broker::Route& route = handle->route();
  if (handle->created_its_queue()) od.object_name = route.named->name();
  OpenObject object{.options = call.options, .name = route.named->name()};
  const bool shows_remote = route.remote && (call.options & resolve_local_q) == 0;
  object.resolved = shows_remote ? *route.remote : broker::Address{route.target ? route.target->name() : "", here};
  object.queue = std::move(handle);
  od.resolved_q_name = object.resolved.queue;
  od.resolved_q_mgr_name = object.resolved.q_mgr;
  od.known_dest_count = 1;
  return object;
}

Result<OpenObject> open_other(const Application& application, const wire::OpenCall& call, broker::Kind kind) {
  if ((call.options & ~(inquire | alternate_user_authority | fail_if_quiescing)) != 0) {
    return fail(Reason::option_not_valid_for_type, "only a queue can be opened for more than inquiry");
  }
  PSGATE_CHECK(lift(application.broker().catalog.describe(kind, call.od.object_name)));
  PSGATE_CHECK(lift(application.broker().authorities.check(application.session.principal, kind, call.od.object_name,
                                                           broker::rights::inq)));
  return OpenObject{.options = call.options, .kind = kind, .name = call.od.object_name};
}

}  // namespace

Result<OpenObject> open_object(Application& application, wire::OpenCall& call) {
  PSGATE_CHECK(application.check_quiescing(call.options));
  PSGATE_CHECK(check_options(call.options));
  if (call.od.recs_present != 0) return fail(Reason::recs_present_error, "distribution lists are not supported");
  const std::int32_t limit = application.broker().catalog.queue_manager().max_handles;
  if (application.objects.size() >= static_cast<std::size_t>(limit)) {
    return fail(Reason::handle_not_available, "the connection already has MAXHANDS({}) objects open", limit);
  }
  switch (call.od.object_type) {
    case wire::object_types::queue:
      return open_queue(application, call);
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

Result<wire::Handle> mqopen(Application& application, wire::OpenCall& call) {
  Clients& clients = application.clients;
  if (clients.handles >= clients.limits.handles) {
    return fail(Reason::handle_not_available, "{} objects are open in all; see --max-handles", clients.handles);
  }
  PSGATE_TRY(OpenObject object, open_object(application, call));
  ++clients.handles;
  wire::Handle& handle = application.last_handle;
  do {
    handle = handle % broker::greatest_count + 1;
  } while (application.objects.contains(handle));
  application.objects.emplace(handle, std::move(object));
  return handle;
}

Status mqclose(Application& application, wire::Handle handle, const wire::CloseCall& call) {
  using namespace wire::close_options;
  PSGATE_TRY(OpenObject* const object, application.object(handle));
  const std::int32_t deletion = call.options & ~quiesce;
  if (deletion != 0 && deletion != delete_if_empty && deletion != delete_purge) {
    return fail(Reason::options_error, "close options {:#x} are not supported", call.options);
  }
  if (deletion != 0) {
    if (!object->queue) return fail(Reason::option_not_valid_for_type, "only a dynamic queue can be deleted");
    PSGATE_CHECK(lift(object->queue->dispose(static_cast<broker::Disposal>(deletion))));
  }
  application.objects.erase(handle);
  --application.clients.handles;
  return {};
}

}  // namespace psgate::gateway
