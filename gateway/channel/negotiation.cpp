#include "gateway/channel/negotiation.hpp"

#include <algorithm>

#include "codec/channel/compression.hpp"

namespace psgate::gateway {

namespace wire = codec::channel;

namespace {

// The first of the client's methods that the channel allows.
wire::Compression choose_compression(const wire::InitialData& offer, const broker::ChannelDefinition& channel) {
  using enum wire::Compression;
  constexpr std::pair<wire::Compression, std::string_view> methods[] = {
      {none, "NONE"}, {rle, "RLE"}, {zlib_fast, "ZLIBFAST"}, {zlib_high, "ZLIBHIGH"}};
  const auto allows = [&](std::string_view word) { return std::ranges::count(channel.compression, word) > 0; };
  for (const std::uint8_t offered : offer.data_compression) {
    for (const auto& [method, word] : methods) {
      if (wire::Compression{offered} == method && (allows(word) || allows("ANY"))) return method;
    }
  }
  return none;
}

}  // namespace

wire::InitialData negotiate(const wire::InitialData& offer, const broker::ChannelDefinition& channel,
                            const broker::QueueManagerDefinition& q_mgr) {
  constexpr std::uint8_t own_capabilities1 =
      wire::capabilities1::conversion | wire::capabilities1::split_messages | wire::capabilities1::mqi_request;
  constexpr std::uint8_t own_capabilities2 =
      wire::capabilities2::distribution_lists | wire::capabilities2::xa_request | wire::capabilities2::spi_request;
  wire::InitialData answer{.capabilities1 = static_cast<std::uint8_t>(offer.capabilities1 & own_capabilities1),
                           .batch_size = offer.batch_size,
                           .sequence_wrap = offer.sequence_wrap,
                           .channel = offer.channel,
                           .capabilities2 = static_cast<std::uint8_t>(offer.capabilities2 & own_capabilities2),
                           .refused2 = static_cast<std::uint8_t>(offer.capabilities2 & ~own_capabilities2),
                           .q_mgr = q_mgr.name};
  const auto settle = [&]<class Number>(Number wire::InitialData::* field, auto value, std::uint8_t objection) {
    answer.*field = static_cast<Number>(value);
    if (answer.*field != offer.*field) answer.objections |= objection;
  };
  using Data = wire::InitialData;
  settle(&Data::fap_level, std::min(offer.fap_level, wire::fap_level_v7), wire::objections::fap_level);
  const wire::Compression compression = choose_compression(offer, channel);
  const std::int32_t size = std::clamp(offer.max_transmission_size, least_transmission_size, max_transmission_size);
  // A full segment must need no padding, since RLE could not tell that from data.
  settle(&Data::max_transmission_size, compression == wire::Compression::rle ? size - size % 4 : size,
         wire::objections::transmission_size);
  // For each of the two sizes, 0 means no limit of its own.
  const std::int32_t longest = channel.max_message_length > 0 ? channel.max_message_length : q_mgr.max_message_length;
  settle(&Data::max_message_size, offer.max_message_size > 0 ? std::min(offer.max_message_size, longest) : longest,
         wire::objections::message_size);
  const bool beats = offer.heartbeat_seconds > 0 && channel.heartbeat_seconds > 0;
  settle(&Data::heartbeat_seconds, beats ? std::max(offer.heartbeat_seconds, channel.heartbeat_seconds) : 0,
         wire::objections::heartbeat);
  const bool usable = offer.ccsid == 0 || (ccsid::is_supported(offer.ccsid) && !ccsid::is_wide(offer.ccsid));
  settle(&Data::ccsid, usable ? offer.ccsid : codec::ccsids::latin1, wire::objections::ccsid);
  // A client uses the first method of its own list, and takes the answer's only if it is told to.
  answer.data_compression.front() = static_cast<std::uint8_t>(compression);
  const auto first_of = [](const auto& methods) { return methods.front() == Data::unused ? 0 : methods.front(); };
  if (first_of(offer.header_compression) != 0) answer.objections2 |= wire::objections2::header_compression;
  if (first_of(offer.data_compression) != answer.data_compression.front()) {
    answer.objections2 |= wire::objections2::data_compression;
  }
  if (!wire::is_v7(answer.fap_level)) return answer;

  answer.conversations = std::max(std::min(offer.conversations, channel.conversations), 0);
  answer.capabilities3 = offer.capabilities3 & wire::capabilities3::generate_conn_tag;
  answer.refused3 = offer.capabilities3 ^ answer.capabilities3;
  answer.product = own_product;
  answer.q_mgr_id = q_mgr.identifier;
  return answer;
}

}  // namespace psgate::gateway
