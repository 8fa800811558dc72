// Queue manager events: its start and stop, and the calls that it refuses. Each function heeds the switches itself.
#pragma once

#include "gateway/events/events.hpp"

namespace psgate::gateway::events {

void q_mgr_started(Events& events);
void q_mgr_stopping(Events& events);

// What a call named.
struct Object {
  broker::Kind kind = broker::Kind::queue;
  std::string name, q_mgr, topic_string;
};

// Raises an authority, local or remote event, if the reason is one that has an event.
void open_failed(Events& events, const Client& client, const Object& object, std::int32_t options, Reason reason);
// For a put or a get, by its reason.
void inhibited(Events& events, const Client& client, const Object& object, Reason reason);

void connection_refused(Events& events, const Client& client);
void password_refused(Events& events, const Client& client);
void deletion_refused(Events& events, const Client& client, const std::string& queue);
void subscription_refused(Events& events, const Client& client, const Object& topic, const std::string& name,
                          std::int32_t options);
// `command` is an MQCMD constant.
void command_refused(Events& events, const std::string& user, std::int32_t command);

}  // namespace psgate::gateway::events
