// The applications that are connected to one queue manager, and what they have in common.
#pragma once

#include "codec/channel/calls.hpp"
#include "gateway/events/events.hpp"
#include "gateway/mqi/call_counts.hpp"
#include "gateway/runtime/log.hpp"
#include "gateway/security/admission.hpp"

namespace psgate::gateway {

struct Application;

struct Applications {
  // Each is for all of them together.
  struct Limits {
    std::size_t conversations, handles;
  };

  // Closes the connections of those that are picked. Returns how many those were.
  std::size_t cut_off(std::string_view cause, const std::function<bool(const Application&)>& pick);
  // The connection that this MQCONN replaces, if the client has reconnected before the gateway saw that one break.
  [[nodiscard]] Application* former_connection(const codec::channel::ConnectCall& call,
                                               const broker::Principal& who) const;
  // STOP CHANNEL, MAXINST and MAXINSTC. An instance is a socket on which an application is connected, so one that has
  // proved nothing takes no other's place. It is checked with the offer, as in MQ, and again as an application
  // connects.
  [[nodiscard]] Status check_instances(const broker::ChannelDefinition& channel, const Peer& peer) const;

  broker::Broker& broker;
  Admission& admission;
  events::Events& events;
  log::Throttle& log;
  const Offload offload;
  const Limits limits;
  std::map<broker::SessionId, Application*> all;
  std::size_t handles = 0;
  CallCounts calls;
};

}  // namespace psgate::gateway
