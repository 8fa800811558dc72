// A message that is compressed as the socket takes it.
#pragma once

#include "codec/channel/compression.hpp"
#include "gateway/channel/output.hpp"

namespace psgate::gateway {

// An Output::Source. Compressing is slow, so its slices are much smaller than those of the source that it reads.
class CompressedSource {
 public:
  CompressedSource(Output::Source plain, codec::channel::Compressor compressor)
      : plain_(std::move(plain)), compressor_(compressor) {}

  bool operator()(codec::Bytes& stream) {
    constexpr std::size_t slice = 16 << 10;
    if (done_ == segments_.size()) {
      segments_.clear();
      done_ = 0;
      has_more_ = plain_(segments_);
    }
    for (const std::size_t end = std::min(done_ + slice, segments_.size()); done_ < end;) {
      const auto segment =
          codec::channel::read_segment(codec::ByteView(segments_).substr(done_), SIZE_MAX).value().value();
      done_ += segment.size();
      has_compressed_ = compressor_.append(stream, segment) || has_compressed_;
    }
    return has_more_ || done_ < segments_.size();
  }

  [[nodiscard]] bool has_compressed() const { return has_compressed_; }

 private:
  Output::Source plain_;
  codec::channel::Compressor compressor_;
  codec::Bytes segments_;
  std::size_t done_ = 0;
  bool has_more_ = true, has_compressed_ = false;
};

}  // namespace psgate::gateway
