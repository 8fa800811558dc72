// Where each of a message's headers lies, for callers that do not need read_chain()'s copies of them.
#pragma once

#include "codec/label.hpp"

namespace psgate::codec {

//   HeaderWalk walk(message);
//   while (walk.step()) use(walk.label().format, walk.offset(), walk.end());
//
// It visits the links of read_chain(), and then rest() is that chain's body. An MQRFH or MQRFH2 costs no allocation.
class HeaderWalk {
 public:
  explicit HeaderWalk(const Payload& message) : message_(message.data), rest_(message) {}

  // Moves to the next header. False at the body, and at a header that is at fault.
  [[nodiscard]] bool step();

  // These three describe the header that the last step found.
  [[nodiscard]] const Label& label() const { return label_; }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] std::size_t end() const { return message_.size() - rest_.data.size(); }
  // What follows it, with "inherit" resolved.
  [[nodiscard]] const Payload& rest() const { return rest_; }

 private:
  void advance(Label&& next, ByteView following);

  ByteView message_;
  Payload rest_;
  Label label_;
  std::size_t offset_ = 0, count_ = 0;
};

// The same as read_chain(message).body.
[[nodiscard]] Payload after_headers(const Payload& message);

}  // namespace psgate::codec
