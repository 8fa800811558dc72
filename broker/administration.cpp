#include "broker/administration.hpp"

#include "broker/core.hpp"
#include "broker/session.hpp"

namespace psgate::broker {

Status Administration::define(Definition definition) { return core_.catalog.define(std::move(definition)); }

Status Administration::alter(Definition definition) { return core_.catalog.alter(std::move(definition)); }

Status Administration::remove(Kind kind, const std::string& name, bool purge) {
  return core_.catalog.remove(kind, name, purge);
}

Status Administration::clear(const QueueView& queue) { return core_.catalog.clear(editable(queue)); }

void Administration::arm(const Queue& queue, ArmedEvents events) { core_.catalog.arm(editable(queue), events); }

void Administration::end_trust(SessionId definer, const std::string& first_user) {
  for (const auto& [id, session] : core_.sessions) {
    if (session->principal.trust != Trust::unchecked) continue;
    session->principal = id == definer ? Principal{first_user, Trust::authenticated}
                                       : Principal{std::string(entities::nobody), Trust::assigned};
  }
}

void Administration::quiesce(const std::vector<SessionId>& sessions) {
  for (const SessionId id : sessions) core_.sessions.at(id)->is_quiescing = true;
  for (const auto& [name, queue] : core_.catalog.queues()) queue->wake_all();
}

Status Administration::resolve(std::uint64_t branch, Branches::Resolution resolution) {
  return core_.branches.resolve(branch, resolution);
}

void Administration::adopt_topics(std::vector<TopicDefinition> topics) { core_.topics.adopt(std::move(topics)); }

Result<QueueView> Administration::provide_outbox() { return core_.outbox.provide_queue(); }

void Administration::share_topics(IsShared is_shared) { core_.outbox.share(std::move(is_shared)); }

void Administration::offer_retained() { core_.outbox.offer_retained(); }

}  // namespace psgate::broker
