// What the gateway knows of one connected application, and the MQI calls that it can make.
#pragma once

#include "broker/queues/handle.hpp"
#include "codec/channel/calls.hpp"
#include "gateway/clients.hpp"
#include "gateway/errors.hpp"
#include "gateway/messages/rendering.hpp"
#include "gateway/mqi/group_writer.hpp"
#include "gateway/peer.hpp"

namespace psgate::gateway {

namespace wire = codec::channel;

struct OpenObject {
  std::int32_t options = 0;
  broker::Kind kind = broker::Kind::queue;
  std::string name;
  std::unique_ptr<broker::Handle> queue;  // Null for other kinds.
  broker::Address resolved;
  GroupWriter groups;
  std::optional<codec::Md> saved_context;  // Of the last message got.
};

// The 24 bytes by which administrators know a connection.
[[nodiscard]] codec::Id connection_id_of(const broker::Broker& broker, broker::SessionId session);

struct Application {
  Application(Clients& clients, const Peer& peer, wire::ConnectCall call, broker::Principal principal);
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application();

  [[nodiscard]] broker::Broker& broker() const { return session.broker(); }
  [[nodiscard]] const std::string& user() const { return session.principal.user; }
  [[nodiscard]] Result<OpenObject*> object(wire::Handle handle);
  // For a call whose options may ask it to fail while the queue manager is being stopped.
  [[nodiscard]] Status check_quiescing(std::int32_t options) const;

  Clients& clients;
  const Peer& peer;
  wire::ConnectCall identity;
  broker::Session session;
  std::map<wire::Handle, OpenObject> objects;
  wire::Handle last_handle = 0;
};

// The calls update their structures as the reply is to show them. A Reason as a value is a warning, or none.

[[nodiscard]] Result<OpenObject> open_object(Application& application, wire::OpenCall& call);
[[nodiscard]] Result<wire::Handle> mqopen(Application& application, wire::OpenCall& call);
[[nodiscard]] Status mqclose(Application& application, wire::Handle handle, const wire::CloseCall& call);

[[nodiscard]] Result<Reason> mqput(Application& application, OpenObject& object, wire::PutCall& call,
                                   codec::ByteView data, bool deferred = false);
[[nodiscard]] Result<Reason> mqput1(Application& application, wire::Put1Call& call, codec::ByteView data);

struct Got {
  wire::GetCall call;
  Result<Reason> outcome = Reason::none;
  Rendered data;  // No more than the buffer holds.
};
// Calls back once, now or when the wait ends.
void mqget(Application& application, wire::Handle handle, const wire::GetCall& call, std::function<void(Got)> done);

struct AttributeValues {
  std::vector<std::int32_t> selectors, integers;
  codec::Bytes characters;
};
// `values` comes in with the room that the caller has.
[[nodiscard]] Result<Reason> mqinq(Application& application, wire::Handle handle, AttributeValues& values);
[[nodiscard]] Status mqset(Application& application, wire::Handle handle, const AttributeValues& values);

// Whether more than one of the mask's bits is set.
[[nodiscard]] constexpr bool has_several(std::int32_t options, std::int32_t mask) {
  return std::popcount(static_cast<std::uint32_t>(options & mask)) > 1;
}

}  // namespace psgate::gateway
