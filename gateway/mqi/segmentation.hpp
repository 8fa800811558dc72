// Splitting a message into segments for MQPUT, and joining them for MQGET.
#pragma once

#include "broker/queues/routing.hpp"
#include "broker/session.hpp"
#include "codec/channel/segment.hpp"
#include "gateway/messages/rendering.hpp"

namespace psgate::gateway {

// Whether a call that starts so may be longer than the queue manager's MAXMSGL allows for: it is a put of a message
// that may be split, or has a distribution list's records.
[[nodiscard]] bool may_exceed_longest_message(const codec::channel::Segment& start);

// How long the segments may be, if the message must and may be split to go that way. Otherwise 0.
[[nodiscard]] std::size_t segment_room(const broker::Catalog& catalog, const broker::Route& route, const codec::Md& md,
                                       std::size_t size);
// With no room given, the message is one entry.
[[nodiscard]] Result<std::vector<broker::Entry>> split_message(broker::Session& session, const codec::Md& md,
                                                               codec::ByteView data,
                                                               const broker::Provenance& provenance, std::size_t room);

// The leading segments of a message that can be joined. It keeps their bodies, so any thread may join them.
class Joining {
 public:
  Joining() = default;
  Joining(std::span<const broker::EntryList::Found> segments, broker::WallTime now);

  [[nodiscard]] std::size_t count() const { return parts_.size(); }
  [[nodiscard]] std::size_t length() const { return length_; }
  // Why some are left out, if any are.
  [[nodiscard]] Reason warning() const { return warning_; }
  // Makes the first segment, as it was put, the whole.
  void join(Rendered& first) const;

  friend bool operator==(const Joining&, const Joining&) = default;

 private:
  struct Part {
    std::uint64_t sequence;
    std::shared_ptr<const broker::Content> content;
    std::size_t length;  // More than its data has, for a report.

    friend bool operator==(const Part& left, const Part& right) { return left.sequence == right.sequence; }
  };

  std::vector<Part> parts_;
  std::size_t length_ = 0, original_length_ = 0;
  std::int32_t last_flags_ = 0;
  Reason warning_ = Reason::none;
};

}  // namespace psgate::gateway
