#include "codec/channel/segment.hpp"

#include <boost/endian/conversion.hpp>

#include "codec/plain_reader.hpp"
#include "codec/plain_writer.hpp"

namespace psgate::codec::channel {
namespace {

using Kind = Addressee::Kind;

// In ASCII and then in EBCDIC, each in the order of Kind.
constexpr std::array<ByteView, 6> eye_catchers{
    "TSH ", "TSHM", "TSHC", "\xE3\xE2\xC8\x40", "\xE3\xE2\xC8\xD4", "\xE3\xE2\xC8\xC3"};
constexpr std::size_t eye_catcher_size = 4, kinds = 3;
constexpr std::size_t size_from_byte_order = 20;
constexpr std::uint8_t big_endian = 1, little_endian = 2;

// Follows the eye-catcher, which is the same in every code page of its family.
struct Tsh {
  static constexpr Reason reason = Reason::connection_broken;

  std::uint32_t length = 0;
  Addressee to;
  std::uint8_t byte_order = big_endian;
  SegmentType type{};
  std::uint8_t flags = 0, compression = 0;
  Luwid luwid{};
  std::int32_t encoding = 0;
  std::uint16_t ccsid = 0;

  static void fields(auto& self, auto& io) {
    io.big_endian("MQSegmLen", self.length);
    if (self.to.kind == Kind::conversation) {
      io.big_endian("ConvId", self.to.conversation);
      io.big_endian("RequestId", self.to.request);
    }
    io.integer("ByteOrder", self.byte_order);
    io.integer("SegmType", self.type);
    io.integer("CtlFlag1", self.flags);
    io.integer("CtlFlag2", self.compression);
    io.bytes("LUWID", self.luwid);
    io.integer("Encoding", self.encoding);
    io.integer("CCSID", self.ccsid);
    io.reserved(2);
  }
};

[[gnu::flatten]] void read_tsh(ByteView header, Coding coding, Tsh& tsh) {
  PlainReader reader(header.substr(eye_catcher_size), coding);
  Tsh::fields(tsh, reader);
}

[[gnu::flatten]] void append_tsh(Bytes& stream, ByteView eye_catcher, const Tsh& tsh, Coding coding) {
  std::array<char, 2 * segment_header_size> header{};
  PlainWriter writer(header.data(), coding);
  writer.padded(eye_catcher, eye_catcher_size);
  Tsh::fields(tsh, writer);
  stream.append(header.data(), tsh.to.header_size());
}

}  // namespace

Result<std::optional<Segment>> read_segment(ByteView stream, std::size_t max_size) {
  if (stream.empty()) return std::nullopt;
  const ByteView start = stream.substr(0, eye_catcher_size);
  const auto* known = std::ranges::find_if(eye_catchers, [&](ByteView whole) { return whole.starts_with(start); });
  if (known == eye_catchers.end()) {
    return fail(Tsh::reason, "expected a segment, which starts with 'TSH ', but found X'{}'{}", to_hex(start),
                start.starts_with("\x16\x03") ? "; that is TLS, and this channel is plain" : "");
  }
  const auto form = static_cast<std::size_t>(known - eye_catchers.begin());
  Tsh tsh{.to = {static_cast<Kind>(form % kinds)}};
  const std::size_t header_size = tsh.to.header_size();
  if (stream.size() < header_size) return std::nullopt;

  // Real peers contradict this byte in their Encoding field; the byte is right.
  const auto order = static_cast<std::uint8_t>(stream[header_size - size_from_byte_order]);
  if (order != big_endian && order != little_endian) return fail(Tsh::reason, "a segment's byte order is {}", order);
  Coding coding{order == little_endian ? encodings::little_endian : encodings::big_endian};
  read_tsh(stream, coding, tsh);
  if (tsh.length < header_size || tsh.length > max_size) {
    return fail(Tsh::reason, "a segment's length is {}, outside {} to {}", tsh.length, header_size, max_size);
  }
  if ((tsh.compression & compression_flags::headers) != 0) {
    return fail(Tsh::reason, "a segment's headers are compressed, which was not agreed");
  }
  if (stream.size() < tsh.length) return std::nullopt;

  coding.ccsid = tsh.ccsid != 0 ? tsh.ccsid : form >= kinds ? 500 : ccsids::latin1;
  return Segment{{tsh.type, tsh.flags, coding, tsh.to, tsh.compression, tsh.luwid},
                 stream.substr(header_size, tsh.length - header_size),
                 stream.substr(0, header_size)};
}

void write_segments(Bytes& stream, SegmentHeader header, std::initializer_list<ByteView> parts, std::size_t max_size) {
  std::size_t left = 0;
  for (const ByteView part : parts) left += part.size();
  const std::size_t header_size = header.to.header_size(), room = max_size - header_size;
  stream.reserve(stream.size() + left + (left / room + 1) * header_size);

  const std::size_t form =
      static_cast<std::size_t>(header.to.kind) + (ccsid::is_ebcdic(header.coding.ccsid) ? kinds : 0);
  Tsh tsh{.to = header.to,
          .byte_order = header.coding.little_endian() ? little_endian : big_endian,
          .type = header.type,
          .compression = header.compression,
          .luwid = header.luwid,
          .encoding = header.coding.encoding,
          .ccsid = static_cast<std::uint16_t>(header.coding.ccsid)};
  const auto* next_part = parts.begin();
  ByteView part;
  do {
    std::size_t size = std::min(left, room);
    left -= size;
    tsh.length = static_cast<std::uint32_t>(header_size + size);
    tsh.flags = left == 0 ? header.flags : header.flags & static_cast<std::uint8_t>(~segment_flags::last);
    header.flags &= static_cast<std::uint8_t>(~segment_flags::first);
    append_tsh(stream, eye_catchers.at(form), tsh, header.coding);
    while (size > 0) {
      if (part.empty()) part = *next_part++;
      const std::size_t taken = std::min(size, part.size());
      stream += part.substr(0, taken);
      part.remove_prefix(taken);
      size -= taken;
    }
  } while (left > 0);
}

Result<std::optional<Reassembler::Whole>> Reassembler::add(const Segment& segment, std::size_t limit) {
  const bool is_first = (segment.header.flags & segment_flags::first) != 0;
  if (is_first == partial_.has_value() || (partial_ && partial_->header.type != segment.header.type)) {
    return fail(Tsh::reason, "{}", partial_ ? "a call began before the last one ended" : "a segment continues no call");
  }
  if ((segment.header.flags & segment_flags::whole) == segment_flags::whole && segment.body.size() <= limit) {
    return Whole{segment.header, Bytes(segment.body)};
  }
  if (is_first) partial_ = {segment.header};
  const ByteView kept = segment.body.substr(0, limit - std::min(limit, partial_->body.size()));
  // Growing by doubling would end by copying most of a large call in one go.
  if (constexpr std::size_t large = 1 << 20, growth = 8;
      partial_->body.size() >= large && partial_->body.size() + kept.size() > partial_->body.capacity()) {
    partial_->body.reserve(std::min(limit, growth * partial_->body.size()));
  }
  partial_->body += kept;
  partial_->dropped += segment.body.size() - kept.size();
  if ((segment.header.flags & segment_flags::last) == 0) return std::nullopt;
  return std::exchange(partial_, std::nullopt);
}

}  // namespace psgate::codec::channel
