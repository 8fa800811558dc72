#include "gateway/network/recording.hpp"

#include <fmt/format.h>

#include <boost/endian/conversion.hpp>

#include "broker/objects/syntax.hpp"
#include "codec/chain.hpp"
#include "codec/channel/transfer.hpp"
#include "codec/reader.hpp"
#include "gateway/channel/agent.hpp"

namespace psgate::gateway::network {
namespace {

// Only what can be told to be a header. A segment of another type may hold a password or an exit's data.
std::size_t size_without_data(const wire::Segment& segment) {
  using enum wire::SegmentType;
  constexpr std::size_t longest_control = 256;
  const wire::SegmentType type = segment.header.type;
  if (type == initial_data || type == resync || type == reset || type == status || type == heartbeat || type == ping) {
    return longest_control;
  }
  codec::Reader reader(segment.body, segment.header.coding);
  if (type != message || !codec::read<wire::Msh>(reader)) return 0;
  const bool has_xqh = (segment.header.flags & wire::segment_flags::first) != 0 && codec::read<codec::Xqh>(reader);
  return wire::Msh::size + (has_xqh ? wire::xqh_size : 0);
}

std::string name_of(wire::SegmentType type) {
  constexpr std::string_view names[] = {"",       "INITIAL_DATA", "RESYNC", "RESET",  "MESSAGE",
                                        "STATUS", "SECURITY",     "PING",   "USERID", "HEARTBEAT"};
  const auto number = static_cast<std::size_t>(type);
  return number > 0 && number < std::size(names) ? std::string(names[number]) : fmt::format("type {:#04x}", number);
}

}  // namespace

void Recording::add(const wire::Segment& segment, bool was_sent, broker::WallTime now) {
  constexpr std::size_t length_offset = 4;
  codec::Bytes kept = codec::Bytes(segment.header_bytes).append(segment.body.substr(0, size_without_data(segment)));
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(&kept.at(length_offset)),
                               static_cast<std::uint32_t>(kept.size()));
  if (items_.size() == most_segments) items_.erase(items_.begin() + first_segments);
  items_.push_back({now, was_sent, segment.header.type, segment.size(), std::move(kept)});
}

std::string Recording::Item::to_string() const {
  std::string text = fmt::format("# {} {} {} {}, {} bytes\n{} 000000", broker::date_of(time), broker::time_of(time),
                                 was_sent ? "sent" : "received", name_of(type), length, was_sent ? 'O' : 'I');
  for (const char byte : kept) fmt::format_to(std::back_inserter(text), " {:02x}", static_cast<std::uint8_t>(byte));
  return text;
}

}  // namespace psgate::gateway::network
