#include "gateway/mqi/applications.hpp"

#include <unordered_set>

#include <boost/endian/conversion.hpp>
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

// Releases of IBM's client put the id at different places.
void Applications::end_former_connection(const wire::ConnectCall& call, const broker::Principal& who,
                                         const Peer& peer) {
  constexpr std::size_t given = 20;
  const codec::ByteView extension = call.extension;
  const std::size_t at = extension.find("AMQC");
  if (at == codec::ByteView::npos || extension.size() - at < given) return;
  const auto* id = reinterpret_cast<const unsigned char*>(extension.data() + at);
  const auto former =
      all.find(std::uint64_t{boost::endian::load_big_u32(id + 16)} << 32 | boost::endian::load_big_u32(id + 12));
  if (former == all.end() || former->second->user() != who.user || &former->second->peer == &peer) return;
  former->second->peer.cut_off("its client has reconnected from " + peer.address.to_string());
}

Status Applications::check_instances(const broker::ChannelDefinition& channel, const Peer& peer) const {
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
    return fail(Reason::channel_not_available, "the channel has MAXINST({}), and {} connections", channel.max_instances,
                sockets.size());
  }
  if (from_there < channel.max_instances_per_client) return {};
  return fail(Reason::channel_not_available, "the channel has MAXINSTC({}), and {} connections from that address",
              channel.max_instances_per_client, from_there);
}

}  // namespace psgate::gateway
