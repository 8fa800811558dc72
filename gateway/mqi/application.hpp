// What the gateway knows of one connected application, and the MQI calls that it can make.
#pragma once

#include "broker/pubsub/subscription_handle.hpp"
#include "broker/queues/handle.hpp"
#include "broker/xa/connection.hpp"
#include "codec/channel/spi.hpp"
#include "codec/channel/subscribe.hpp"
#include "codec/result.hpp"
#include "gateway/messages/rendering.hpp"
#include "gateway/mqi/applications.hpp"
#include "gateway/mqi/async_puts.hpp"
#include "gateway/mqi/group_writer.hpp"
#include "gateway/mqi/outlet.hpp"
#include "gateway/security/peer.hpp"

namespace psgate::gateway {

// IBM's clients look for this queue at every connection, and do without. So its absence is neither logged nor an event.
inline constexpr std::string_view policy_queue = "SYSTEM.PROTECTION.POLICY.QUEUE";

// A handle's READA. It is inhibited by the options of a get.
enum class ReadAheadState { no = 0, yes = 1, inhibited = 3 };

// One queue of a distribution list. It has a handle of its own, and so is counted and displayed as any other.
struct ListMember {
  wire::Handle handle = 0;
  Reason failure = Reason::none;        // Why it did not open.
  codec::Id list_group{}, own_group{};  // The list's latest GroupId, and the one that stands for it on this queue.
};

struct OpenObject {
  std::int32_t options = 0;
  broker::Kind kind = broker::Kind::queue;
  std::string name;
  std::unique_ptr<broker::Handle> queue;  // Or topic; null for other kinds.
  std::unique_ptr<broker::SubscriptionHandle> subscription;
  bool is_durable = false;  // The subscription.
  broker::Address resolved;
  GroupWriter groups;
  std::optional<codec::Md> saved_context;  // Of the last message got.
  std::vector<ListMember> members;         // If it is a distribution list.
  bool is_for_one_put = false;             // MQPUT1 opened it.
  ReadAheadState read_ahead = ReadAheadState::no;
};

// The 24 bytes by which administrators know a connection.
[[nodiscard]] codec::Id connection_id_of(const broker::Broker& broker, broker::SessionId session);
// The start of that id, from the MQCONN of a client that is reconnecting. Empty for any other.
[[nodiscard]] codec::ByteView former_id_in(const wire::ConnectCall& call);

struct Application {
  Application(Applications& applications, const Peer& peer, Outlet& outlet, wire::ConnectCall call,
              broker::Principal principal);
  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application();

  [[nodiscard]] broker::Broker& broker() const { return session.broker(); }
  [[nodiscard]] const std::string& user() const { return session.principal.user; }
  [[nodiscard]] events::Client as_client() const {
    return {user(), identity.appl_name, identity.appl_type, peer.channel, peer.address.host};
  }
  [[nodiscard]] Result<OpenObject*> object(wire::Handle handle);
  // Fails unless so many more can be kept.
  [[nodiscard]] Status check_room_for_objects(std::size_t count) const;
  // The same for one. An administrator can still open what it takes to end the application that has used them up.
  [[nodiscard]] Status check_room_for(const wire::Od& object) const;
  wire::Handle keep(OpenObject object);
  // With its members, if it is a list.
  void release(wire::Handle handle);
  // Whose authority is to count in place of its own, if it names someone.
  [[nodiscard]] std::optional<broker::Principal> alternate(bool is_named, const std::string& user) const;
  // For a call whose options may ask it to fail while the queue manager is being stopped.
  [[nodiscard]] Status check_quiescing(std::int32_t options) const;

  Applications& applications;
  const Peer& peer;
  Outlet& outlet;
  wire::ConnectCall identity;
  broker::Session session;
  broker::XaConnection xa{session};
  std::map<wire::Handle, OpenObject> objects;
  wire::Handle last_handle = 0;
  AsyncPuts async_puts;
  bool has_disconnected = false;  // By MQDISC.
};

// The calls update their structures as the reply is to show them. A Reason as a value is a warning, or none.

[[nodiscard]] Result<OpenObject> open_object(Application& application, wire::OpenCall& call, bool managed = false);
[[nodiscard]] wire::ObjectDefaults defaults_of(const Application& application, const OpenObject& object);
struct Opened {
  wire::Handle handle;
  Reason warning = Reason::none;
};
[[nodiscard]] Result<Opened> mqopen(Application& application, wire::OpenCall& call);
[[nodiscard]] Status mqclose(Application& application, wire::Handle handle, const wire::CloseCall& call);

// `queue` is the handle of the subscription's queue, if the application has or gets one. Only JMS sends an LSD.
[[nodiscard]] Result<wire::Handle> mqsub(Application& application, wire::Sd& sd, wire::Handle& queue, wire::Lsd& lsd);
[[nodiscard]] Status mqsubrq(Application& application, wire::Handle handle, wire::SubRequestCall& call);

// A put's data, and the call of which it is the end. The call's bytes may be taken.
struct PutData {
  codec::ByteView view;
  codec::Bytes& call;
};

// What only JMS can ask of a put.
struct PutTiming {
  bool deferred = false;
  broker::Duration delay{0};

  [[nodiscard]] bool is_plain() const { return !deferred && delay == broker::Duration(0); }
};

[[nodiscard]] Result<Reason> mqput(Application& application, OpenObject& object, wire::PutCall& call, PutData data,
                                   PutTiming timing = {});
[[nodiscard]] Result<Reason> mqput1(Application& application, wire::Put1Call& call, PutData data);

// Steps of a put that a distribution list takes for each of its queues.
void give_ids(broker::Broker& broker, std::int32_t put_options, codec::Md& md);
[[nodiscard]] broker::Provenance provenance_of(const Application& application, const wire::Pmo& pmo);
[[nodiscard]] Reason priority_warning(const codec::Md& md);

struct Got {
  wire::GetCall call;
  Result<Reason> outcome = Reason::none;
  Rendered data;  // No more than the buffer holds.
};
// Calls back once, now or when the wait ends. If `wants` is set and refuses the message, the call succeeds without it.
void mqget(Application& application, wire::Handle handle, wire::GetCall&& call, std::function<void(Got&)> done,
           std::function<bool(const broker::Entry&)> wants = {});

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
