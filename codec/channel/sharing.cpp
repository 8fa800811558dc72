#include "codec/channel/sharing.hpp"

namespace psgate::codec::channel {
namespace {

constexpr std::uint16_t must_ask_again = 0x01;

// The client takes the MQGMO's GroupStatus, SegmentStatus and Segmentation from here, and not from the MQMD.
std::uint16_t status_of(const AsyncMessage& message) {
  constexpr std::pair<std::int32_t, std::uint16_t> bits[] = {{msg_flags::segmentation_allowed, 0x02},
                                                             {msg_flags::segment, 0x04},
                                                             {msg_flags::last_segment, 0x08},
                                                             {msg_flags::in_group, 0x10},
                                                             {msg_flags::last_in_group, 0x20}};
  std::uint16_t status = message.ends_request ? must_ask_again : 0;
  for (const auto& [flag, bit] : bits) {
    if ((message.md.grouping.msg_flags & flag) != 0) status |= bit;
  }
  return status;
}

void piece_fields(auto& message, auto& io, std::uint32_t& size, std::uint16_t& piece) {
  std::int32_t version = 1;
  io.version(version, 1, 1);
  io.integer("Hobj", message.handle);
  io.integer("MessageIndex", message.index);
  io.integer("GlobalMessageIndex", message.index_in_conversation);
  io.integer("SegmentLength", size);
  io.integer("SegmentIndex", piece);
  io.integer("SelectionIndex", message.selection_index);
}

void first_piece_fields(auto& message, auto& io, std::uint32_t& data_size, std::uint16_t& status) {
  // The length counts one byte after the name, which the client drops.
  auto name_size = static_cast<std::uint8_t>(message.resolved_q_name.size() + 1);
  io.integer("Reason", message.warning);
  io.integer("TotalMsgLength", data_size);
  io.integer("ActualMsgLength", message.whole_length);
  io.bytes("MsgToken", message.msg_token);
  io.integer("Status", status);
  io.integer("ResolvedQNameLength", name_size);
  io.text("ResolvedQName", message.resolved_q_name, name_size);
  const std::size_t odd_bytes = sizeof status + sizeof name_size + name_size;
  io.reserved(padded_to_word(odd_bytes) - odd_bytes);
  io.structure(message.md);
}

ByteView take_up_to(ByteView& part, std::size_t size) {
  const ByteView taken = part.substr(0, size);
  part.remove_prefix(taken.size());
  return taken;
}

}  // namespace

bool write_async_message(Bytes& stream, SegmentHeader header, const AsyncMessage& message, const Spliced& data,
                         std::size_t max_size, std::size_t first, std::size_t end) {
  auto left = static_cast<std::uint32_t>(data.size());
  Writer description(header.coding, Writer::Overflow::cut);
  std::uint16_t status = status_of(message);
  first_piece_fields(message, description, left, status);
  Bytes start = description.finish().value_or("");

  const std::size_t room = max_size - header.to.header_size() - piece_header_size;
  const std::size_t pieces = (start.size() + left + room - 1) / room;
  end = std::min(end, pieces);
  stream.reserve(stream.size() + std::min((end - first) * room, start.size() + left) +
                 (end - first) * (max_size - room));
  ByteView headers = data.headers, body = data.body;
  for (std::size_t piece = 0; piece < end; ++piece, start.clear()) {
    auto size = static_cast<std::uint32_t>(std::min<std::size_t>(left, room - start.size()));
    left -= size;
    const ByteView of_headers = take_up_to(headers, size), of_body = take_up_to(body, size - of_headers.size());
    if (piece < first) continue;
    header.flags = (piece == 0 ? segment_flags::first : segment_flags::none) |
                   (left == 0 ? segment_flags::last : segment_flags::none);
    Writer fields(header.coding);
    auto number = static_cast<std::uint16_t>(piece);
    piece_fields(message, fields, size, number);
    write_segments(stream, header, {fields.finish().value(), start, of_headers, of_body}, max_size);
  }
  return end < pieces;
}

std::size_t piece_size(const Segment& segment) {
  Reader reader(segment.body, segment.header.coding);
  AsyncMessage message;
  std::uint32_t size = 0;
  std::uint16_t piece = 0;
  piece_fields(message, reader, size, piece);
  return size;
}

Status read_async_message(const Segment& segment, AsyncMessage& message, Bytes& data) {
  Reader reader(segment.body, segment.header.coding);
  reader.enter("ASYNC_MESSAGE", Reason::connection_broken);
  std::uint32_t size = 0, data_size = 0;
  std::uint16_t piece = 0;
  piece_fields(message, reader, size, piece);
  if ((segment.header.flags & segment_flags::first) != 0) {
    std::uint16_t status = 0;
    first_piece_fields(message, reader, data_size, status);
    message.ends_request = (status & must_ask_again) != 0;
  }
  data += reader.take("Data", size);
  return reader.status();
}

}  // namespace psgate::codec::channel
