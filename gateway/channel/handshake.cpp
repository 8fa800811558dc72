#include "gateway/channel/handshake.hpp"

#include "gateway/channel/negotiation.hpp"
#include "gateway/events/channel_events.hpp"
#include "gateway/security/admission.hpp"
#include "gateway/security/peer_name.hpp"

namespace psgate::gateway {
namespace {

using wire::StatusCode;

constexpr int most_offers = 8;

tl::unexpected<Handshake::Refusal> refusal(StatusCode code, Error cause) {
  return tl::make_unexpected(Handshake::Refusal{code, std::move(cause)});
}

std::string advice_for(const wire::InitialData& offer) {
  if ((offer.capabilities1 & wire::capabilities1::mqi_request) != 0) {
    return fmt::format("DEFINE CHANNEL(name) CHLTYPE(SVRCONN), or use {}", broker::names::default_channel);
  }
  return (offer.capabilities1 & wire::capabilities1::request_initiation) != 0
             ? "the peer is a queue manager's requester, and needs CHLTYPE(SVR) or CHLTYPE(SDR)"
             : "the peer is a queue manager's sender, and needs CHLTYPE(RCVR) or CHLTYPE(RQSTR)";
}

StatusCode status_for_tls(Reason reason) {
  if (reason == Reason::ssl_peer_name_mismatch) return StatusCode::peer_name;
  return reason == Reason::jsse_error ? StatusCode::client_certificate : StatusCode::cipher_spec;
}

events::Qualifier qualifier_for_tls(Reason reason) {
  using enum events::Qualifier;
  if (reason == Reason::ssl_peer_name_mismatch) return ssl_peer_name_error;
  return reason == Reason::jsse_error ? ssl_client_auth_error : ssl_cipher_spec_error;
}

}  // namespace

Handshake::Handshake(Channels& channels, Peer& peer)
    : channels_(channels), peer_(peer), has_place_(channels.connections < channels.most_connections) {
  if (has_place_) ++channels_.connections;
}

Handshake::~Handshake() {
  if (has_place_) --channels_.connections;
}

tl::expected<Handshake::Agreement, Handshake::Refusal> Handshake::consider(const wire::InitialData& offer) {
  if (const Status open = check_not_blocked(channels_.broker, peer_.address.host); !open) {
    channel_blocked(channels_.events, {.address = peer_.address.host}, {events::Qualifier::channel_blocked_address});
    return refusal(StatusCode::channel_unavailable, open.error());
  }
  const events::ChannelInstance instance{offer.channel, peer_.address.host};
  if (!has_place_) {
    channel_not_available(channels_.events, instance, events::Qualifier::max_channels,
                          static_cast<std::int64_t>(channels_.most_connections));
    return refusal(
        StatusCode::channel_unavailable,
        {Reason::channel_not_available,
         fmt::format("there are already {} connections; see --max-connections", channels_.most_connections)});
  }
  const broker::Catalog& catalog = channels_.broker.catalog();
  const auto* definition = catalog.find<broker::ChannelDefinition>(offer.channel);
  if (definition == nullptr) {
    return refusal(StatusCode::no_such_channel,
                   {Reason::unknown_channel_name,
                    fmt::format("there is no channel {}; {}", codec::quoted(offer.channel), advice_for(offer))});
  }
  peer_.channel = offer.channel;
  peer_.product = offer.product;
  if (const Status secure = check_tls(*definition, peer_); !secure) {
    tls_refused(channels_.events, instance, qualifier_for_tls(secure.error().reason),
                peer_.tls ? to_string(peer_.tls->subject) : "");
    return refusal(status_for_tls(secure.error().reason), secure.error());
  }
  const auto type =
      std::ranges::find_if(channels_.types, [&](const ChannelType* one) { return one->serves(offer, *definition); });
  if (type == channels_.types.end()) {
    return refusal(StatusCode::wrong_channel_type,
                   {Reason::channel_config_error, "the channel is of another type; " + advice_for(offer)});
  }
  if (const Status room = (*type)->check_room(*definition, peer_); !room) {
    return refusal(StatusCode::channel_unavailable, room.error());
  }
  if (++offers_ > most_offers) {
    return refusal(StatusCode::negotiation_failed, {Reason::channel_config_error, "the negotiation does not end"});
  }
  if (definition->is_message_channel()) return Agreement{{}, *definition, **type};
  wire::InitialData answer = negotiate(offer, *definition, catalog.queue_manager());
  peer_.max_message_length = static_cast<std::size_t>(answer.max_message_size);
  peer_.heartbeat_seconds = answer.heartbeat_seconds;
  peer_.compression = answer.data_compression.front();
  peer_.is_v7 = wire::is_v7(answer.fap_level);
  peer_.max_conversations = static_cast<std::size_t>(answer.conversations);
  return Agreement{std::move(answer), *definition, **type};
}

}  // namespace psgate::gateway
