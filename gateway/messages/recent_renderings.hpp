// Lets the subscribers that want a publication in one style share the work of decoding it and writing its headers.
#pragma once

#include "broker/message.hpp"
#include "codec/pubsub/publication.hpp"

namespace psgate::gateway {

// It keeps no message alive, and its memory is bounded. A subscriber that is far behind the others renders for itself.
class RecentRenderings {
 public:
  // Null unless this very content has been rendered so. The body is then a view of it.
  [[nodiscard]] const codec::Spliced* find(const broker::Message& message, const codec::Rendering& rendering) const;
  void keep(const broker::Message& message, codec::Rendering rendering, const codec::Spliced& result);

 private:
  struct Kept {
    std::weak_ptr<const broker::Content> content;
    codec::Rendering rendering;
    codec::Spliced result;
  };

  [[nodiscard]] std::size_t slot_of(const broker::Message& message, const codec::Rendering& rendering) const;

  std::vector<Kept> kept_ = std::vector<Kept>(1021);  // A prime, since the numbers of messages rise in any steps.
};

}  // namespace psgate::gateway
