#include "gateway/mqi/segmentation.hpp"

#include "codec/chain.hpp"
#include "codec/channel/calls.hpp"
#include "gateway/messages/descriptor.hpp"

namespace psgate::gateway {
namespace {

constexpr std::size_t segment_multiple = 16;
constexpr std::size_t transmission_headers = 428 + 72;  // An MQXQH and an MQMDE.

bool allows_splitting(const codec::Md& md) {
  return (md.grouping.msg_flags & codec::msg_flags::segmentation_allowed) != 0;
}

}  // namespace

bool may_exceed_longest_message(const codec::channel::Segment& start) {
  namespace wire = codec::channel;
  const bool is_put1 = start.header.type == wire::SegmentType::put1;
  if (!is_put1 && start.header.type != wire::SegmentType::put) return false;
  // What has not arrived yet keeps its default.
  codec::Reader reader(start.body, start.header.coding);
  wire::Put1Call call;
  reader.reserved(wire::ApiHeader::size);
  is_put1 ? reader.structure(call) : reader.structure(call.put);
  return call.od.recs_present > 0 || call.put.pmo.recs_present > 0 || allows_splitting(call.put.md) ||
         call.put.md.next.format == codec::Mde::format;
}

std::size_t segment_room(const broker::Catalog& catalog, const broker::Route& route, const codec::Md& md,
                         std::size_t size) {
  // The gateway's own readers take whole messages.
  if (!allows_splitting(md) || !route.target || route.target->is_command_queue() ||
      route.target->role() != broker::Queue::Role::none) {
    return 0;
  }
  auto room = static_cast<std::size_t>(
      std::min(route.target->definition().max_message_length, catalog.queue_manager().max_message_length));
  if (route.remote) room -= std::min(room, transmission_headers);
  return size > room ? room / segment_multiple * segment_multiple : 0;
}

Result<std::vector<broker::Entry>> split_message(broker::Session& session, const codec::Md& md, codec::ByteView data,
                                                 const broker::Provenance& provenance, std::size_t room) {
  using namespace codec::msg_flags;
  const broker::Broker& broker = session.broker();
  const broker::WallTime now = broker.scheduler().now();
  if (room == 0) return std::vector{session.entry_of(draft_of(md, codec::Bytes(data), provenance, now))};

  const std::size_t count = (data.size() + room - 1) / room;
  if (const std::int32_t most = broker.catalog().queue_manager().max_uncommitted; std::cmp_greater(count, most)) {
    return fail(Reason::syncpoint_limit_reached,
                "the message would have {} segments of {} bytes, and the queue manager has MAXUMSGS({})", count, room,
                most);
  }
  // The gate does not look into a segment, which may hold any part of a message.
  const bool is_segment = (md.grouping.msg_flags & segment) != 0;
  if (!is_segment && md.msg_type != codec::msg_types::report) PSGATE_CHECK(codec::check_headers({md.next, data}));
  const codec::Payload body = codec::read_chain({md.next, data}).body;
  if (const std::size_t headers = data.size() - body.data.size(); headers > room) {
    return fail(Reason::msg_too_big_for_q, "the message's headers have {} bytes, and are never split; a segment has {}",
                headers, room);
  }

  const bool ends_message = !is_segment || (md.grouping.msg_flags & last_segment) != 0;
  std::vector<broker::Entry> entries;
  entries.reserve(count);
  for (codec::Md piece = md; !data.empty(); piece.next = body.label) {
    const codec::ByteView part = data.substr(0, room);
    data.remove_prefix(part.size());
    codec::Grouping& place = piece.grouping;
    place.msg_flags = (place.msg_flags & ~last_segment) | segment | (data.empty() && ends_message ? last_segment : 0);
    place.original_length = static_cast<std::int32_t>(part.size());
    entries.push_back(session.entry_of(draft_of(piece, codec::Bytes(part), provenance, now)));
    place.offset += place.original_length;
  }
  return entries;
}

Joining::Joining(std::span<const broker::EntryList::Found> segments, broker::WallTime now) {
  const broker::Entry& first = *segments.front().entry;
  // A later segment may be labelled as the first is, or as what follows that one's headers.
  const codec::Label label = descriptor_of(first, now).next;
  const codec::Coding of_body = codec::read_chain({label, first.content().data}).body.label.coding;
  bool has_data = false;
  for (const auto& [entry, position] : segments) {
    const codec::Md md = descriptor_of(*entry, now);
    if (const codec::Coding coding = md.next.coding; coding != label.coding && coding != of_body) {
      warning_ = coding.ccsid != of_body.ccsid ? Reason::inconsistent_ccsids : Reason::inconsistent_encodings;
      break;
    }
    const std::size_t size = entry->message->size();
    const auto stands_for = static_cast<std::size_t>(entry->grouping ? entry->grouping->segment_length : 0);
    length_ +=
        parts_.emplace_back(Part{position.sequence, entry->message->content(), std::max(size, stands_for)}).length;
    original_length_ += static_cast<std::size_t>(std::max(md.grouping.original_length, 0));
    has_data = has_data || size > 0;
    last_flags_ = md.grouping.msg_flags;
  }
  if (!has_data) length_ = 0;
}

void Joining::join(Rendered& first) const {
  codec::Bytes data;
  data.reserve(length_);
  for (const Part& part : parts_) {
    if (length_ > 0) data.append(part.content->data).append(part.length - part.content->data.size(), '\0');
  }
  first.replace(first.message.label, std::move(data));
  first.md.grouping.msg_flags = last_flags_;
  first.md.grouping.original_length =
      static_cast<std::int32_t>(std::min<std::size_t>(original_length_, broker::greatest_count));
}

}  // namespace psgate::gateway
