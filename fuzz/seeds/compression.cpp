#include "codec/channel/compression.hpp"

#include "codec/channel/sharing.hpp"
#include "fuzz/seeds/seeds.hpp"

namespace psgate::fuzz::seeds {

void add_compression(Files& files) {
  using namespace codec::channel;
  constexpr std::size_t max_size = 1024;
  const codec::Bytes data = codec::Bytes(700, ' ') + "\xAB\xABtext" + codec::Bytes(1500, '\0');
  codec::Bytes call, message;
  write_segments(call, {.type = SegmentType::put, .coding = java}, {codec::Bytes(ApiHeader::size, '\0'), data},
                 max_size);
  write_async_message(message, {.type = SegmentType::async_message, .coding = intel}, {}, {.body = data}, max_size);
  for (const auto& [name, method, selector] : {std::tuple("rle", Compression::rle, '\1'),
                                               {"zlibfast", Compression::zlib_fast, '\2'},
                                               {"zlibhigh", Compression::zlib_high, '\3'}}) {
    for (auto [kind, rest] : {std::pair<std::string_view, codec::ByteView>("put", call), {"message", message}}) {
      codec::Bytes& input = files[fmt::format("compression/{}-{}", name, kind)] = {selector, '\0'};
      for (Compressor compressor(method, ApiHeader::size); !rest.empty();) {
        const Segment segment = read_segment(rest, max_size).value().value();
        compressor.append(input, segment);
        rest.remove_prefix(segment.size());
      }
    }
  }
}

}  // namespace psgate::fuzz::seeds
