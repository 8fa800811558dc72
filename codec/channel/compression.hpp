// The compression of message data on a channel. Each segment is compressed by itself.
#pragma once

#include "codec/channel/segment.hpp"

namespace psgate::codec::channel {

// With the values of MQCOMPRESS, which initial data uses too.
enum class Compression : std::uint8_t { none = 0, rle = 1, zlib_fast = 2, zlib_high = 4 };

// RLE cannot tell the zeros that pad a segment from data, so an expanded call may end in so many extra bytes.
inline constexpr std::size_t most_rle_padding = 3;

// Compresses the segments of one call, reply or asynchronous message.
class Compressor {
 public:
  // A call or a reply has so many bytes in front of its data. An asynchronous message says that itself.
  explicit Compressor(Compression method, std::size_t structures_size = 0)
      : method_(method), structures_size_(structures_size) {}

  // Appends the next segment, as it is if it would not shrink. Says whether it was compressed.
  bool append(Bytes& stream, const Segment& segment);

 private:
  Compression method_;
  std::size_t structures_size_;
};

// The segment as it would have been without compression, which is no longer than `max_size`. Its body may be in
// `buffer`.
[[nodiscard]] Result<Segment> expand(const Segment& segment, Compression agreed, std::size_t max_size, Bytes& buffer);

}  // namespace psgate::codec::channel
