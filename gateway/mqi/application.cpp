#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

codec::Id connection_id_of(const broker::Broker& broker, broker::SessionId session) {
  codec::Id id = broker.ids.id_of(session);
  id[3] = 'C';
  return id;
}

Application::Application(Clients& clients, const Peer& peer, wire::ConnectCall call, broker::Principal principal)
    : clients(clients), peer(peer), identity(std::move(call)), session(clients.broker, std::move(principal)) {
  identity.connection_id = connection_id_of(clients.broker, session.id());
  clients.applications.emplace(session.id(), this);
}

Application::~Application() {
  clients.applications.erase(session.id());
  clients.handles -= objects.size();
}

Result<OpenObject*> Application::object(wire::Handle handle) {
  const auto found = objects.find(handle);
  if (found == objects.end()) return fail(Reason::hobj_error, "handle {} is not open", handle);
  return &found->second;
}

Status Application::check_quiescing(std::int32_t options) const {
  return (options & wire::common_options::fail_if_quiescing) != 0 ? lift(broker().check_running()) : Status();
}

}  // namespace psgate::gateway
