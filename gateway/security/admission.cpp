#include "gateway/security/admission.hpp"

#include <algorithm>

#include "broker/objects/attributes.hpp"
#include "gateway/events/channel_events.hpp"
#include "gateway/events/q_mgr_events.hpp"
#include "gateway/security/addresses.hpp"
#include "gateway/security/passwords.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway {
namespace {

using broker::ChannelDefinition;
using broker::Principal;
using broker::Trust;
using broker::UserDefinition;

bool needs_certificate(const ChannelDefinition& channel) {
  return !channel.cipher_spec.empty() && (!channel.peer_name.empty() || !channel.certificate_optional);
}

bool needs_tls13(std::string_view cipher_spec) {
  return cipher_spec.starts_with("ANY_TLS13") || cipher_spec.starts_with("TLS_AES_") ||
         cipher_spec.starts_with("TLS_CHACHA20_");
}

Status check_address(const ChannelDefinition& channel, const Peer& peer) {
  const auto admits = [&](const std::string& pattern) { return address_matches(pattern, peer.address.host); };
  if (channel.addresses.empty() || std::ranges::any_of(channel.addresses, admits)) return {};
  return fail(Reason::not_authorized, "the address is not in the channel's ADDRLIST");
}

// The user whose pattern is longest, and so most specific. Null if none matches.
const UserDefinition* owner_of(const broker::Catalog& catalog, const tls::Agreement& tls) {
  const UserDefinition* owner = nullptr;
  for (const auto& [name, user] : catalog.all<UserDefinition>()) {
    if (user.peer_name.size() > (owner != nullptr ? owner->peer_name.size() : 0) &&
        peer_name_matches(user.peer_name, tls.subject, tls.serial_number)) {
      owner = &user;
    }
  }
  return owner;
}

Result<Principal> if_may_connect(const broker::Broker& broker, Principal who) {
  auto allowed = broker.authorities().check(who, broker::Kind::queue_manager, {}, broker::rights::connect);
  if (!allowed && who.user == broker::entities::nobody) allowed.error().detail += "; the client proved no identity";
  return allowed.map([&] { return std::move(who); });
}

bool maps_user(const std::optional<ChannelRule>& rule) { return rule && rule->source == broker::UserSource::map; }

events::Block block_by(const ChannelRule& rule, const Partner& partner, const std::string& user) {
  using enum events::Qualifier;
  events::Block block{
      channel_blocked_noaccess, rule.only_warns, {}, partner.tls ? to_string(partner.tls->subject) : ""};
  if (rule.type == broker::RuleType::block_address) block.why = channel_blocked_address;
  if (rule.type == broker::RuleType::block_user) block.why = channel_blocked_userid, block.user = user;
  return block;
}

}  // namespace

Status check_not_blocked(const broker::Broker& broker, const std::string& address) {
  const Ruling ruling = ChannelRules(broker).on_address(address);
  return ruling.refuses() ? fail(Reason::not_authorized, "the address is blocked by {}", title_of(*ruling.rule))
                          : Status();
}

Status check_tls(const ChannelDefinition& channel, const Peer& peer) {
  if (channel.cipher_spec.empty()) return {};
  if (!peer.tls) return fail(Reason::ssl_initialization_error, "the channel requires TLS");
  if (needs_tls13(channel.cipher_spec) && !peer.tls->is_tls13) {
    return fail(Reason::ssl_initialization_error, "the channel requires TLS 1.3");
  }
  if (const auto wanted = tls::find_cipher_spec(channel.cipher_spec);
      wanted && !wanted->cipher.empty() && wanted->cipher != peer.tls->cipher) {
    return fail(Reason::ssl_initialization_error, "the channel has SSLCIPH({}), and the client uses {}",
                channel.cipher_spec, peer.tls->cipher);
  }
  if (needs_certificate(channel) && peer.tls->subject.empty()) {
    return fail(Reason::jsse_error, "the channel requires a client certificate; see SSLCAUTH and --tls-ca");
  }
  const tls::Agreement& tls = *peer.tls;
  if (channel.peer_name.empty() || peer_name_matches(channel.peer_name, tls.subject, tls.serial_number)) return {};
  return fail(Reason::ssl_peer_name_mismatch, "SERIALNUMBER={},{} does not match the channel's SSLPEER",
              tls.serial_number, to_string(tls.subject));
}

void Admission::admit(const Peer& peer, const Claim& claim, Done done) {
  const auto* channel = broker_.catalog().find<ChannelDefinition>(peer.channel);
  if (channel == nullptr) return done(fail(Reason::unknown_channel_name, "the channel has been deleted"));
  if (const Status secure = check_tls(*channel, peer); !secure) return done(failure_of(secure));
  Terms terms{.partner = Partner{peer.channel, peer.address.host, peer.tls, claim.user, claim.q_mgr},
              .client = {claim.user, claim.appl_name, claim.appl_type, peer.channel, peer.address.host}};
  if (const Status listed = check_address(*channel, peer); !listed) {
    channel_blocked(events_, terms.client, {events::Qualifier::channel_blocked_noaccess});
    return done(failure_of(listed));
  }
  const Ruling ruling = rules_.on_partner(*terms.partner);
  const Status allowed = heed(rules_.on_address(peer.address.host), terms, claim.user).and_then([&] {
    return heed(ruling, terms, claim.user);
  });
  if (!allowed) return done(failure_of(allowed));
  if (ruling.rule != nullptr) terms.rule = *ruling.rule;
  identify(*channel, peer, claim, std::move(terms), std::move(done));
}

void Admission::admit(const std::string& address, const Claim& claim, Done done) {
  identify({}, {.address = {address}}, claim, {.client = {.user = claim.user, .address = address}}, std::move(done));
}

Status Admission::heed(const Ruling& ruling, const Terms& terms, const std::string& user) {
  const Partner& partner = *terms.partner;
  const std::string who = partner.q_mgr.empty() ? "user " + codec::quoted(user) : "queue manager " + partner.q_mgr;
  for (const ChannelRule* warner : ruling.warners) {
    channel_blocked(events_, terms.client, block_by(*warner, partner, user));
    warnings_.write(log::Level::warning, fmt::format("{} on {}: {} would be blocked by {}, but that has WARN(YES)",
                                                     partner.address, partner.channel, who, title_of(*warner)));
  }
  if (!ruling.refuses()) return {};
  channel_blocked(events_, terms.client, block_by(*ruling.rule, partner, user));
  return fail(Reason::not_authorized, "{} is blocked by {}", who, title_of(*ruling.rule));
}

void Admission::identify(const ChannelDefinition& channel, const Peer& peer, const Claim& claim, Terms terms,
                         Done done) {
  const bool rule_asks = terms.rule && terms.rule->password_demand != broker::PasswordDemand::as_q_mgr;
  if (claim.password.empty() || (channel.password_check == broker::PasswordCheck::none && !rule_asks) ||
      !broker_.authorities().has_users()) {
    return done(reported(identify_without_password(channel, peer, claim, terms), terms.client, claim.user)
                    .and_then([&](const Principal& who) { return let_in(who, false, terms); }));
  }
  authenticator_.check(
      {claim.user, claim.password, peer.address.host,
       [this, user = claim.user, terms = std::move(terms), done = std::move(done)](const Status& proved) {
         if (!proved) password_refused(events_, terms.client);
         const bool is_mapped = maps_user(terms.rule) && terms.rule->mca_user != user;
         const Principal who =
             is_mapped ? Principal{terms.rule->mca_user, Trust::assigned} : Principal{user, Trust::authenticated};
         done(proved.and_then([&] { return let_in(who, true, terms); }));
       }});
}

Result<Principal> Admission::let_in(const Principal& who, bool gave_password, const Terms& terms) {
  using enum broker::PasswordDemand;
  // As in MQ, BLOCKUSER and CHCKCLNT are for clients, and not for queue managers.
  const bool is_client = terms.partner && terms.partner->q_mgr.empty();
  if (is_client) PSGATE_CHECK(heed(rules_.on_user(*terms.partner, who.user), terms, who.user));
  const broker::PasswordDemand demand = is_client && terms.rule ? terms.rule->password_demand : as_q_mgr;
  if (!gave_password && (demand == of_all || (demand == of_administrators && rules_.is_privileged(who.user)))) {
    return reported(
        fail(Reason::not_authorized, "the CHCKCLNT of {} requires a password{}", title_of(*terms.rule),
             broker_.authorities().has_users() ? "" : ", and there are no users to have one; see `psgate user`"),
        terms.client, who.user);
  }
  return reported(if_may_connect(broker_, who), terms.client, who.user);
}

Result<Principal> Admission::reported(Result<Principal> outcome, events::Client client, std::string user) {
  client.user = std::move(user);
  if (!outcome) connection_refused(events_, client);
  return outcome;
}

Result<Principal> Admission::identify_without_password(const ChannelDefinition& channel, const Peer& peer,
                                                       const Claim& claim, const Terms& terms) const {
  if (maps_user(terms.rule)) return Principal{terms.rule->mca_user, Trust::assigned};
  if (const UserDefinition* owner = peer.tls ? owner_of(broker_.catalog(), *peer.tls) : nullptr) {
    return Principal{owner->name, Trust::authenticated};
  }
  const bool is_trusted_place = allow_anonymous || is_loopback(peer.address.host);
  if (!channel.mca_user.empty()) {
    const bool is_let_in_by_rule = terms.rule && !is_ibm_default(*terms.rule);
    if (is_trusted_place || is_let_in_by_rule || !channel.addresses.empty() || needs_certificate(channel)) {
      return Principal{channel.mca_user, Trust::assigned};
    }
    return fail(
        Reason::not_authorized,
        "MCAUSER is given to another host only by a CHLAUTH rule, on a channel with an ADDRLIST, or on one that "
        "requires a certificate");
  }
  if (broker_.authorities().has_users()) return Principal{std::string(broker::entities::nobody), Trust::assigned};
  if (is_trusted_place) return Principal{claim.user, Trust::unchecked};
  return fail(Reason::not_authorized, "there are no users, so only loopback is trusted; see `psgate user`");
}

Status check_security_attributes(const broker::Definition& definition) {
  if (const auto* channel = std::get_if<ChannelDefinition>(&definition)) {
    const auto bad = std::ranges::find_if_not(channel->addresses, is_address_pattern);
    if (bad != channel->addresses.end()) {
      return fail(Reason::ipaddr_error, "{} is not like 10.1.2.3, 10.1.0.0/16, 10.1.* or fd00::/8",
                  codec::quoted(*bad));
    }
    PSGATE_CHECK(parse_peer_name(channel->peer_name));
  }
  if (const auto* user = std::get_if<UserDefinition>(&definition)) {
    if (!user->password_hash.empty() && !passwords::is_hash(user->password_hash)) {
      return fail(Reason::attr_value_error, "PWHASH takes an Argon2id hash in quotes; `psgate user` makes one");
    }
    PSGATE_CHECK(parse_peer_name(user->peer_name));
  }
  if (const auto* link = std::get_if<broker::LinkDefinition>(&definition)) {
    if (const Status known = tls::check_cipher_spec(link->cipher_spec); !known) {
      return fail(Reason::attr_value_error, "{}", known.error().detail);
    }
  }
  return {};
}

std::vector<std::string> idle_security_attributes(const broker::Definition& definition) {
  const auto* channel = std::get_if<ChannelDefinition>(&definition);
  if (channel == nullptr) return {};
  if (channel->cipher_spec.empty()) {
    if (channel->peer_name.empty()) return {};
    return {"SSLPEER is NOT enforced while SSLCIPH is blank; to require TLS, add SSLCIPH(ANY_TLS12_OR_HIGHER)"};
  }
  if (tls::find_cipher_spec(channel->cipher_spec)) return {};
  return {fmt::format("there is no cipher {} here, so the channel requires TLS, but NOT that cipher",
                      channel->cipher_spec)};
}

}  // namespace psgate::gateway
