// Channel events and TLS events. Each function heeds the switches itself.
#pragma once

#include "gateway/events/events.hpp"

namespace psgate::gateway::events {

// Whatever is not known is empty, and is left out of the event.
struct ChannelInstance {
  std::string name, address, transmission_queue;
};

// These two are for whatever moves messages between queue managers. As in MQ, a client's connection has neither.
void channel_started(Events& events, const ChannelInstance& channel);
// `how` is one of the four channel_stopped qualifiers.
void channel_stopped(Events& events, const ChannelInstance& channel, Qualifier how,
                     const Error& cause = {Reason::none});

void channel_stopped_by_user(Events& events, const ChannelInstance& channel);

struct Block {
  Qualifier why;
  bool only_warns = false;
  std::string user;  // That was blocked, if it was by its name.
  std::string certificate_subject;
};
// The client's user is the one that it claimed to be.
void channel_blocked(Events& events, const Client& client, const Block& block);

// `which` says what kind of limit has been reached.
void channel_not_available(Events& events, const ChannelInstance& channel, Qualifier which, std::int64_t limit);

void tls_handshake_failed(Events& events, const ChannelInstance& channel, const Error& cause);
// The handshake was sound, but not what the channel requires.
void tls_refused(Events& events, const ChannelInstance& channel, Qualifier why, const std::string& certificate_subject);

}  // namespace psgate::gateway::events
