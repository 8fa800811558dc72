#include "gateway/mqi/applications.hpp"

#include <unordered_set>

#include <boost/endian/conversion.hpp>
#include "gateway/events/channel_events.hpp"
#include "gateway/mqi/application.hpp"

namespace psgate::gateway {

std::size_t Applications::cut_off(std::string_view cause, const std::function<bool(const Application&)>& pick) {
  std::size_t count = 0;
  for (auto next = all.begin(); next != all.end();) {
    const auto [id, application] = *next;
    if (pick(*application)) {
      application->peer.cut_off(cause);
      ++count;
    }
    next = all.upper_bound(id);
  }
  return count;
}

Application* Applications::former_connection(const wire::ConnectCall& call, const broker::Principal& who) const {
  const codec::ByteView id = former_id_in(call);
  if (id.empty()) return nullptr;
  const auto* bytes = reinterpret_cast<const unsigned char*>(id.data());
  const auto found =
      all.find(std::uint64_t{boost::endian::load_big_u32(bytes + 16)} << 32 | boost::endian::load_big_u32(bytes + 12));
  if (found == all.end()) return nullptr;
  Application& former = *found->second;
  // Another queue manager may have given out the same number.
  const bool has_id = codec::view_of(former.identity.connection_id).starts_with(id);
  return has_id && former.identity.reconnects() && former.user() == who.user ? &former : nullptr;
}

Status Applications::check_instances(const broker::ChannelDefinition& channel, const Peer& peer) const {
  if (!broker.checkpoints().get(broker::Checkpoints::of_stopped_channel(channel.name)).empty()) {
    return fail(Reason::channel_not_available, "the channel is stopped; see START CHANNEL");
  }
  const std::int32_t lower_limit = std::min(channel.max_instances, channel.max_instances_per_client);
  if (std::cmp_less(all.size(), lower_limit)) return {};
  std::unordered_set<const Peer*> sockets;
  std::int32_t from_there = 0;
  for (const auto& [session, application] : all) {
    const Peer& other = application->peer;
    if (&other == &peer) return {};
    if (other.channel != peer.channel || !sockets.insert(&other).second) continue;
    if (other.address.host == peer.address.host) ++from_there;
  }
  if (std::cmp_greater_equal(sockets.size(), channel.max_instances)) {
    channel_not_available(events, {peer.channel, peer.address.host}, events::Qualifier::svrconn_inst_limit,
                          channel.max_instances);
    return fail(Reason::channel_not_available, "the channel has MAXINST({}), and {} connections", channel.max_instances,
                sockets.size());
  }
  if (from_there < channel.max_instances_per_client) return {};
  channel_not_available(events, {peer.channel, peer.address.host}, events::Qualifier::client_inst_limit,
                        channel.max_instances_per_client);
  return fail(Reason::channel_not_available, "the channel has MAXINSTC({}), and {} connections from that address",
              channel.max_instances_per_client, from_there);
}

}  // namespace psgate::gateway
