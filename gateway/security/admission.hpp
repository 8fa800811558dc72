// Who a client is, and whether it may come in.
#pragma once

#include "gateway/clients.hpp"
#include "gateway/peer.hpp"

namespace psgate::gateway {

// What the channel asks of the connection itself. It is checked before the client can send a password.
[[nodiscard]] Status check_tls(const broker::ChannelDefinition& channel, const Peer& peer);

// MAXINST and MAXINSTC. An instance is a socket on which an application is connected, so one that has proved nothing
// takes no other's place. It is checked with the offer, as in MQ, and again as an application connects.
[[nodiscard]] Status check_instances(const Clients& clients, const broker::ChannelDefinition& channel,
                                     const Peer& peer);

// At MQCONN. Calls back, perhaps at once, with a principal that has the authority to connect. The first that applies
// counts: a password, unless the channel ignores those, a certificate that is a user's, the channel's MCAUSER, and then
// nobody; or, while there are no users, whoever the client says it is.
void admit(Clients& clients, const Peer& peer, const Claim& claim, std::function<void(Result<broker::Principal>)> done);

// The same for a caller on no channel.
void admit(Clients& clients, const std::string& address, const Claim& claim,
           std::function<void(Result<broker::Principal>)> done);

// Checks what the broker cannot: a channel's addresses and peer name, a user's hash and peer name, and a link's
// cipher.
[[nodiscard]] Status check_security_attributes(const broker::Definition& definition);

// A note for each setting that restricts less than it seems to.
[[nodiscard]] std::vector<std::string> idle_security_attributes(const broker::Definition& definition);

}  // namespace psgate::gateway
