// A message, to and from the MESSAGE segments that carry it.
#pragma once

#include "broker/message.hpp"
#include "codec/channel/segment.hpp"
#include "codec/channel/transfer.hpp"
#include "codec/md.hpp"
#include "codec/result.hpp"

namespace psgate::gateway::network {

// Cuts a message into segments, so many at a time. It is an Output::Source.
class Cutter {
 public:
  // The message is `head`, which starts with the MQXQH, and then `body`, which `owner` keeps alive.
  Cutter(const codec::channel::SegmentHeader& header, std::int32_t sequence, std::size_t segment_size,
         codec::Bytes head, codec::ByteView body, std::shared_ptr<const void> owner);

  [[nodiscard]] static std::size_t room_in(std::size_t segment_size) {
    return segment_size - codec::channel::segment_header_size - codec::channel::Msh::size;
  }
  [[nodiscard]] std::size_t size() const { return msh_.message_length; }
  // Appends about a slice, and says whether it has more.
  bool operator()(codec::Bytes& stream);

 private:
  codec::channel::SegmentHeader header_;
  codec::channel::Msh msh_;
  std::size_t segment_size_, done_ = 0;
  codec::Bytes head_;
  codec::ByteView body_;
  std::shared_ptr<const void> owner_;
};

struct Arrival {
  std::int32_t sequence = 0;
  broker::Address to;
  codec::Md md;
  codec::Bytes data;
};

class Joiner {
 public:
  // `longest` is without the MQXQH.
  explicit Joiner(std::size_t longest) : longest_(longest) {}

  // The length of the message that the segment begins. It is 0 if there is none, or if add() will refuse it.
  [[nodiscard]] std::size_t announced_by(const codec::channel::Segment& segment) const;
  // After a failure it is of no further use.
  [[nodiscard]] Result<std::optional<Arrival>> add(const codec::channel::Segment& segment);
  // The whole length of the message of which it has a part, or 0.
  [[nodiscard]] std::size_t bytes_held() const { return first_ ? first_->message_length : 0; }

 private:
  [[nodiscard]] Status check_length(const codec::channel::Msh& msh) const;
  [[nodiscard]] Result<Arrival> finish();

  std::size_t longest_;
  std::optional<codec::channel::Msh> first_;
  codec::Coding coding_;
  codec::Bytes xqh_, data_;
};

}  // namespace psgate::gateway::network
