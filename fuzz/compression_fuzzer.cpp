// The input is a byte for the method, a byte for the transmission size, and segments. These also serve as message data.
#include "codec/channel/compression.hpp"
#include "codec/channel/sharing.hpp"
#include "fuzz/checks.hpp"

namespace psgate::fuzz {
namespace {

using namespace codec;
using namespace codec::channel;

void check_expanding(ByteView stream, Compression method, std::size_t max_size) {
  Bytes buffer;
  while (const auto segment = read_segment(stream, max_size).value_or(std::nullopt)) {
    stream.remove_prefix(segment->size());
    const auto plain = expand(*segment, method, max_size, buffer);
    require(plain || plain.error().reason == Reason::connection_broken, "a bad segment breaks the connection");
    require(!plain || plain->size() <= max_size, "no segment expands beyond the transmission size");
  }
}

void check_round_trip(ByteView stream, Compression method, std::size_t max_size) {
  Compressor compressor(method, ApiHeader::size);
  Bytes buffer;
  while (!stream.empty()) {
    const Segment segment = read_segment(stream, max_size).value().value();
    stream.remove_prefix(segment.size());
    Bytes sent;
    compressor.append(sent, segment);
    require(sent.size() <= segment.size(), "compression makes no segment longer");
    const auto plain = expand(read_segment(sent, max_size).value().value(), method, max_size, buffer);
    require(plain && plain->body == segment.body, "a segment survives compression");
  }
}

}  // namespace
}  // namespace psgate::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace psgate::fuzz;
  if (size < 2) return 0;
  constexpr Compression methods[] = {Compression::none, Compression::rle, Compression::zlib_fast,
                                     Compression::zlib_high};
  const Compression method = methods[data[0] % std::size(methods)];
  const std::size_t max_size = 1024 + std::size_t{124} * data[1];
  const ByteView input = view_of(data, size).substr(2);
  check_expanding(input, method, max_size);

  Bytes call, message;
  write_segments(call, {.type = SegmentType::put}, {Bytes(ApiHeader::size, '\0'), input}, max_size);
  write_async_message(message, {.type = SegmentType::async_message}, {}, {.body = input}, max_size);
  check_round_trip(call, method, max_size);
  check_round_trip(message, method, max_size);
  return 0;
}
