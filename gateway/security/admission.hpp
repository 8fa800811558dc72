// Who a client is, and whether it may come in.
#pragma once

#include "gateway/events/events.hpp"
#include "gateway/runtime/log.hpp"
#include "gateway/security/authenticator.hpp"
#include "gateway/security/channel_rules.hpp"
#include "gateway/security/peer.hpp"

namespace psgate::gateway {

// What the channel asks of the connection itself. It is checked before the client can send a password.
[[nodiscard]] Status check_tls(const broker::ChannelDefinition& channel, const Peer& peer);

// BLOCKADDR, which is checked before anything that the peer says.
[[nodiscard]] Status check_not_blocked(const broker::Broker& broker, const std::string& address);

class Admission {
 public:
  using Done = std::function<void(Result<broker::Principal>)>;

  Admission(events::Events& events, Offload offload)
      : broker_(events.broker()), events_(events), authenticator_(broker_, std::move(offload)) {}

  // At MQCONN. Calls back, perhaps at once, with a principal that has the authority to connect. The first that applies
  // counts: a password, unless the channel ignores those, a certificate that is a user's, the channel's MCAUSER, and
  // then nobody; or, while there are no users, whoever the client says it is. A CHLAUTH rule may refuse it, or map
  // it to another user whatever it has proved.
  void admit(const Peer& peer, const Claim& claim, Done done);
  // The same for a caller on no channel.
  void admit(const std::string& address, const Claim& claim, Done done);

  [[nodiscard]] bool may_leave_loopback() const { return allow_anonymous || broker_.authorities().has_users(); }

  bool allow_anonymous = false;  // Whether other hosts are trusted as loopback is.

 private:
  // What the CHLAUTH rule that let a client in says. A rule itself may be gone by the time that a password is checked.
  struct Terms {
    std::optional<ChannelRule> rule;
    std::optional<Partner> partner;  // Nothing for a caller on no channel.
    events::Client client;           // As it claims to be.
  };

  void identify(const broker::ChannelDefinition& channel, const Peer& peer, const Claim& claim, Terms terms, Done done);
  [[nodiscard]] Result<broker::Principal> identify_without_password(const broker::ChannelDefinition& channel,
                                                                    const Peer& peer, const Claim& claim,
                                                                    const Terms& terms) const;
  [[nodiscard]] Result<broker::Principal> let_in(const broker::Principal& who, bool gave_password, const Terms& terms);
  // Logs the warnings, raises the events, and fails if the partner is refused.
  [[nodiscard]] Status heed(const Ruling& ruling, const Terms& terms, const std::string& user);
  // Raises an authority event if it is a refusal.
  [[nodiscard]] Result<broker::Principal> reported(Result<broker::Principal> outcome, events::Client client,
                                                   std::string user);

  broker::Broker& broker_;
  events::Events& events_;
  const ChannelRules rules_{broker_};
  log::Throttle warnings_;
  Authenticator authenticator_;
};

// Checks what the broker cannot: a channel's addresses and peer name, a user's hash and peer name, and a link's
// cipher.
[[nodiscard]] Status check_security_attributes(const broker::Definition& definition);

// A note for each setting that restricts less than it seems to.
[[nodiscard]] std::vector<std::string> idle_security_attributes(const broker::Definition& definition);

}  // namespace psgate::gateway
