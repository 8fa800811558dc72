#include "gateway/network/terms.hpp"

#include <algorithm>

#include "gateway/channel/agent.hpp"
#include "gateway/channel/negotiation.hpp"

namespace psgate::gateway::network {
namespace {

constexpr std::uint8_t own_capabilities =
    wire::capabilities1::message_sequence | wire::capabilities1::conversion | wire::capabilities1::split_messages;

}  // namespace

codec::Coding coding_of(const broker::QueueManagerDefinition& q_mgr) {
  return {codec::encodings::big_endian, ccsid::is_wide(q_mgr.ccsid) ? codec::ccsids::latin1 : q_mgr.ccsid};
}

InitialData offer_of(const broker::ChannelDefinition& channel, const broker::QueueManagerDefinition& q_mgr) {
  const std::uint8_t role =
      channel.type == broker::ChannelType::requester ? wire::capabilities1::request_initiation : 0;
  return {.fap_level = wire::fap_level_v7,
          .capabilities1 = static_cast<std::uint8_t>(own_capabilities | role),
          .batch_size = static_cast<std::uint16_t>(std::min(channel.batch_size, q_mgr.max_uncommitted)),
          .max_transmission_size = max_transmission_size,
          .max_message_size = channel.max_message_length > 0 ? channel.max_message_length : q_mgr.max_message_length,
          .sequence_wrap = channel.sequence_wrap,
          .channel = channel.name,
          .ccsid = static_cast<std::uint16_t>(coding_of(q_mgr).ccsid),
          .q_mgr = q_mgr.name,
          .heartbeat_seconds = channel.heartbeat_seconds,
          .product = std::string(own_product),
          .q_mgr_id = q_mgr.identifier};
}

Terms terms_of(const InitialData& own, const InitialData& theirs, codec::Coding coding) {
  constexpr std::int32_t longest_heartbeat = 999'999;
  const auto lower = [](std::int32_t ours, std::int32_t other) { return other > 0 ? std::min(ours, other) : ours; };
  const bool beats = own.heartbeat_seconds > 0 && theirs.heartbeat_seconds > 0;
  return {
      .q_mgr = theirs.q_mgr,
      .q_mgr_id = theirs.q_mgr_id,
      .product = theirs.product,
      .coding = {coding.encoding, theirs.ccsid != 0 ? theirs.ccsid : coding.ccsid},
      // A queue manager might leave in its answer what it found in the offer.
      .is_psgate = theirs.product.starts_with(own_product.substr(0, 4)) && theirs.q_mgr_id != own.q_mgr_id,
      .fap_level = std::min(own.fap_level, theirs.fap_level),
      .splits = (theirs.capabilities1 & ~theirs.refused1 & wire::capabilities1::split_messages) != 0,
      .batch_size = lower(own.batch_size, theirs.batch_size),
      .transmission_size =
          std::max(lower(own.max_transmission_size, theirs.max_transmission_size), least_transmission_size),
      .max_message_length = lower(own.max_message_size, theirs.max_message_size),
      .heartbeat_seconds = beats ? std::clamp(theirs.heartbeat_seconds, own.heartbeat_seconds, longest_heartbeat) : 0};
}

InitialData revised(InitialData own, const Terms& terms) {
  own.fap_level = terms.fap_level;
  own.batch_size = static_cast<std::uint16_t>(terms.batch_size);
  own.max_transmission_size = terms.transmission_size;
  own.max_message_size = terms.max_message_length;
  own.heartbeat_seconds = terms.heartbeat_seconds;
  if (!terms.splits) own.capabilities1 &= static_cast<std::uint8_t>(~wire::capabilities1::split_messages);
  return own;
}

InitialData answer_to(const InitialData& theirs, const InitialData& own, const Terms& terms, bool is_first) {
  InitialData answer = revised(own, terms);
  answer.capabilities1 = theirs.capabilities1 & (own_capabilities | wire::capabilities1::request_initiation);
  const auto object_to = [&](auto field, std::uint8_t objection) {
    if (answer.*field != theirs.*field) answer.objections |= objection;
  };
  object_to(&InitialData::fap_level, wire::objections::fap_level);
  object_to(&InitialData::batch_size, wire::objections::batch_size);
  object_to(&InitialData::max_transmission_size, wire::objections::transmission_size);
  object_to(&InitialData::max_message_size, wire::objections::message_size);
  object_to(&InitialData::heartbeat_seconds, wire::objections::heartbeat);
  const auto compresses = [](const auto& methods) { return methods[0] != 0 && methods[0] != InitialData::unused; };
  if (compresses(theirs.header_compression)) answer.objections2 |= wire::objections2::header_compression;
  if (compresses(theirs.data_compression)) answer.objections2 |= wire::objections2::data_compression;
  if (is_first) std::tie(answer.refused2, answer.refused3) = std::tie(theirs.capabilities2, theirs.capabilities3);
  return answer;
}

Error complaint_of(const wire::Verdict& verdict, const std::string& channel) {
  using enum wire::StatusCode;
  switch (verdict.code) {
    case none:
      return {Reason::connection_closed, "the other end has closed the channel"};
    case no_such_channel:
      return {Reason::unknown_remote_channel, "the other queue manager has no channel of this name"};
    case wrong_channel_type:
      return {Reason::wrong_channel_type,
              "the other queue manager's channel is of a type that does not pair with this one"};
    case q_mgr_unavailable:
    case q_mgr_ending:
      return {Reason::remote_qm_unavailable, "the other queue manager is stopping, or is not running"};
    case sequence_error:
      return {Reason::msg_seq_number_error,
              fmt::format("the other end expects sequence number {}; no message is lost or repeated if you run RESET "
                          "CHANNEL({}) here",
                          verdict.value, channel)};
    case cannot_store:
    case no_such_queue:
      return {Reason::mqput_failed, "the other end could neither deliver a message nor dead-letter it; see its log"};
    case stopped_by_user:
    case disconnect_interval:
      return {Reason::connection_closed, "the channel was stopped at the other end"};
    case wrap_differs:
      return {Reason::configuration_error, "the two ends must have the same SEQWRAP"};
    case channel_unavailable:
      return {
          Reason::channel_not_available,
          "the other end's channel is stopped, in use or in doubt, or does not let this queue manager in; see its log"};
    case cipher_spec:
    case peer_name:
    case client_certificate:
      return {Reason::ssl_initialization_error,
              "the other end's SSLCIPH, SSLPEER or SSLCAUTH refuses this connection; see its log"};
    default:
      return {Reason::received_data_error,
              fmt::format("the other end has ended the channel with status {}; see its log, and RECORD(YES)",
                          static_cast<std::int32_t>(verdict.code))};
  }
}

}  // namespace psgate::gateway::network
