#include "codec/channel/compression.hpp"

#include <zlib.h>

#include "codec/channel/sharing.hpp"

namespace psgate::codec::channel {
namespace {

// Follows the API header of a call, or the piece header of an asynchronous message.
struct CompressionHeader {
  static constexpr std::string_view name = "compression header";
  static constexpr Reason reason = Reason::connection_broken;
  static constexpr std::size_t size = 4;

  std::uint16_t data_offset = 0;  // From the start of the segment, as if its header were a short one.
  Compression method = Compression::none;

  static void fields(auto& self, auto& io) {
    io.integer("DataOffset", self.data_offset);
    io.reserved(1);
    io.integer("Method", self.method);
  }
};

// The mark, a byte and a count are a run. Two marks are one mark, which therefore forms no runs.
constexpr char run_mark = '\xAB';
constexpr std::size_t shortest_run = 4, longest_run = 255;

Bytes encode_runs(ByteView data) {
  Bytes coded;
  coded.reserve(data.size());
  while (!data.empty()) {
    const char byte = data.front();
    std::size_t count = 1;
    while (count < std::min(data.size(), longest_run) && data[count] == byte) ++count;
    data.remove_prefix(count);
    // IBM's Java client garbles a lone last byte that follows a mark, unless it is written as a run.
    const bool is_at_risk = data.empty() && coded.ends_with(run_mark);
    if (byte == run_mark || (count < shortest_run && !is_at_risk)) {
      coded.append(byte == run_mark ? 2 * count : count, byte);
    } else {
      coded += {run_mark, byte, static_cast<char>(count)};
    }
  }
  return coded;
}

Status too_long(std::size_t room) {
  return fail(Reason::connection_broken, "a segment's data expands to more than the {} bytes that fit", room);
}

// Padding is known for what it is only where it overflows the segment. At the end of a call the put's length tells.
Status decode_runs(ByteView coded, std::size_t room, bool is_last, Bytes& body) {
  const std::size_t end = body.size() + room;
  bool may_end_in_padding = false;
  while (!coded.empty() && body.size() < end) {
    const bool is_marked = coded.front() == run_mark;
    const std::size_t size = !is_marked ? 1 : coded.size() > 1 && coded[1] == run_mark ? 2 : 3;
    if (size > coded.size()) return fail(Reason::connection_broken, "a segment's compressed data ends inside a run");
    const std::size_t count = size == 3 ? static_cast<std::uint8_t>(coded[2]) : 1;
    if (count > end - body.size()) return too_long(room);
    body.append(count, coded[is_marked ? 1 : 0]);
    may_end_in_padding = coded.front() == '\0';
    coded.remove_prefix(size);
  }
  if (coded.size() > most_rle_padding) return too_long(room);
  if (is_last || body.size() == end || !may_end_in_padding) return {};
  return fail(Reason::connection_broken, "a compressed segment is neither full nor the last, so its end is in doubt");
}

// Empty if the data does not shrink.
Bytes compress_data(ByteView data, Compression method) {
  if (method == Compression::rle) {
    Bytes coded = encode_runs(data);
    return coded.size() < data.size() ? coded : Bytes();
  }
  // The levels above this one can take many times as long on data that a caller chooses.
  constexpr int high_level = 6;
  Bytes coded(data.size(), '\0');
  uLongf size = coded.size();
  const int outcome =
      compress2(reinterpret_cast<Bytef*>(coded.data()), &size, reinterpret_cast<const Bytef*>(data.data()), data.size(),
                method == Compression::zlib_fast ? Z_BEST_SPEED : high_level);
  coded.resize(outcome == Z_OK ? size : 0);
  return coded;
}

Status inflate_data(ByteView coded, std::size_t room, Bytes& body) {
  const std::size_t start = body.size();
  body.resize(start + room);
  uLongf size = room;
  const int outcome = uncompress(reinterpret_cast<Bytef*>(body.data() + start), &size,
                                 reinterpret_cast<const Bytef*>(coded.data()), coded.size());
  body.resize(start + size);
  if (outcome == Z_OK) return {};
  if (outcome == Z_BUF_ERROR) return too_long(room);
  return fail(Reason::connection_broken, "a segment's compressed data is damaged: {}", zError(outcome));
}

bool is_first(const Segment& segment) { return (segment.header.flags & segment_flags::first) != 0; }

// What stays in front of the compression header, or of the data where there is none.
std::size_t leading_size(const Segment& segment) {
  if (segment.header.type == SegmentType::async_message) return piece_header_size;
  return is_first(segment) ? ApiHeader::size : 0;
}

}  // namespace

bool Compressor::append(Bytes& stream, const Segment& segment) {
  const ByteView body = segment.body;
  const std::size_t leading = leading_size(segment), added = is_first(segment) ? CompressionHeader::size : 0;
  const std::size_t data_start = !is_first(segment)                                  ? leading
                                 : segment.header.type == SegmentType::async_message ? body.size() - piece_size(segment)
                                                                                     : structures_size_;
  const Bytes coded = method_ != Compression::none && data_start < body.size()
                          ? compress_data(body.substr(data_start), method_)
                          : Bytes();
  SegmentHeader header = segment.header;
  if (coded.empty() || data_start + added + coded.size() >= body.size()) {
    // Only the first segment can name the method.
    if (is_first(segment)) method_ = Compression::none;
    write_segments(stream, header, {body}, segment.size() + 1);
    return false;
  }
  Bytes description;
  header.compression = compression_flags::data;
  if (is_first(segment)) {
    header.compression |= compression_flags::described;
    const auto offset = static_cast<std::uint16_t>(segment_header_size + added + data_start);
    description = write(CompressionHeader{offset, method_}, header.coding).value();
  }
  write_segments(stream, header,
                 {body.substr(0, leading), description, body.substr(leading, data_start - leading), coded},
                 segment.size());
  return true;
}

Result<Segment> expand(const Segment& segment, Compression agreed, std::size_t max_size, Bytes& buffer) {
  const auto has = [&](std::uint8_t flag) { return (segment.header.compression & flag) != 0; };
  if (!has(compression_flags::data | compression_flags::described)) return segment;
  if (agreed == Compression::none)
    return fail(Reason::connection_broken, "a segment is compressed, which was not agreed");

  Reader reader(segment.body, segment.header.coding);
  reader.enter("compressed segment", Reason::connection_broken);
  buffer = reader.take("Header", leading_size(segment));
  if (has(compression_flags::described)) {
    PSGATE_TRY(const auto header, read<CompressionHeader>(reader));
    if (has(compression_flags::data)) {
      if (header.method != agreed) {
        return fail(Reason::connection_broken, "a segment is compressed by method {}, and {} was agreed",
                    static_cast<int>(header.method), static_cast<int>(agreed));
      }
      const std::size_t least_offset = segment_header_size + buffer.size() + CompressionHeader::size;
      if (header.data_offset < least_offset) {
        return fail(Reason::connection_broken, "a segment's compressed data starts inside its headers");
      }
      buffer += reader.take("Structures", header.data_offset - least_offset);
    }
  }
  PSGATE_CHECK(reader.status());

  Segment plain{segment.header};
  plain.header.compression = 0;
  const std::size_t used = plain.header.to.header_size() + buffer.size();
  if (used >= max_size) return fail(Reason::connection_broken, "a compressed segment has no room for its data");
  const std::size_t room = max_size - used;
  if (!has(compression_flags::data)) {
    PSGATE_CHECK(reader.remaining() <= room ? Status() : too_long(room));
    buffer += reader.rest();
  } else if (agreed == Compression::rle) {
    PSGATE_CHECK(decode_runs(reader.rest(), room, (plain.header.flags & segment_flags::last) != 0, buffer));
  } else {
    PSGATE_CHECK(inflate_data(reader.rest(), room, buffer));
  }
  plain.body = buffer;
  return plain;
}

}  // namespace psgate::codec::channel
