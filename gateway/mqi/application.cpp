#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

codec::Id connection_id_of(const broker::Broker& broker, broker::SessionId session) {
  codec::Id id = broker.id_of(session);
  id[3] = 'C';
  // A client that reconnects may give only the first 20 bytes, so the last four take the place of some of the name.
  std::copy(id.begin() + 20, id.end(), id.begin() + 12);
  return id;
}

// Releases of IBM's client put it at different places.
codec::ByteView former_id_in(const wire::ConnectCall& call) {
  constexpr std::size_t given = 20;
  const codec::ByteView extension = call.extension;
  const std::size_t at = extension.find("AMQC");
  if (!call.reconnects() || at == codec::ByteView::npos || extension.size() - at < given) return {};
  return extension.substr(at, given);
}

Application::Application(Applications& applications, const Peer& peer, Outlet& outlet, wire::ConnectCall call,
                         broker::Principal principal)
    : applications(applications),
      peer(peer),
      outlet(outlet),
      identity(std::move(call)),
      session(applications.broker, std::move(principal)) {
  identity.connection_id = connection_id_of(applications.broker, session.id());
  applications.all.emplace(session.id(), this);
  CallCounts& calls = applications.calls;
  ++calls.connects;
  calls.peak_for_statistics = std::max(calls.peak_for_statistics, applications.all.size());
  calls.peak_for_topics = std::max(calls.peak_for_topics, applications.all.size());
}

Application::~Application() {
  applications.all.erase(session.id());
  ++(has_disconnected ? applications.calls.disconnects : applications.calls.broken);
  applications.handles -= objects.size();
}

Result<OpenObject*> Application::object(wire::Handle handle) {
  const auto found = objects.find(handle);
  if (found == objects.end()) return fail(Reason::hobj_error, "handle {} is not open", handle);
  return &found->second;
}

Status Application::check_room_for_objects(std::size_t count) const {
  if (const std::int32_t limit = broker().catalog().queue_manager().max_handles;
      std::cmp_greater(objects.size() + count, limit)) {
    return fail(Reason::handle_not_available, "the connection already has MAXHANDS({}) objects open", limit);
  }
  if (applications.handles + count <= applications.limits.handles) return {};
  return fail(Reason::handle_not_available, "{} objects are open in all; see --max-handles", applications.handles);
}

Status Application::check_room_for(const wire::Od& object) const {
  using namespace broker::names;
  constexpr std::size_t kept_for_administration = 4;
  const std::string& name = object.object_name;
  const bool administers = object.object_type == wire::object_types::queue_manager || name == admin_queue ||
                           name == admin_reply_model || name == default_model;
  return administers && objects.size() < kept_for_administration &&
                 applications.handles >= applications.limits.handles &&
                 broker().authorities().is_administrator(session.principal)
             ? Status()
             : check_room_for_objects(1);
}

wire::Handle Application::keep(OpenObject object) {
  ++applications.handles;
  do {
    last_handle = last_handle % broker::greatest_count + 1;
  } while (objects.contains(last_handle));
  objects.emplace(last_handle, std::move(object));
  return last_handle;
}

void Application::release(wire::Handle handle) {
  const auto object = objects.extract(handle);
  if (!object) return;
  --applications.handles;
  for (const ListMember& member : object.mapped().members) release(member.handle);
}

std::optional<broker::Principal> Application::alternate(bool is_named, const std::string& user) const {
  if (!is_named || session.principal.trust == broker::Trust::unchecked) return std::nullopt;
  return broker::Principal{user.empty() ? std::string(broker::entities::nobody) : user, broker::Trust::assigned};
}

Status Application::check_quiescing(std::int32_t options) const {
  return (options & wire::common_options::fail_if_quiescing) != 0 ? session.check_running() : Status();
}

}  // namespace psgate::gateway
