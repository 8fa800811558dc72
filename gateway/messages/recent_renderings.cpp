#include "gateway/messages/recent_renderings.hpp"

namespace psgate::gateway {
namespace {

// It stops compiling when a Rendering gains a member.
auto members_of(const codec::Rendering& rendering) {
  const auto& [psprop, dialect, properties, coding, topics, stream, point, retained, informs, user_data, level] =
      rendering;
  return std::tie(psprop, dialect, properties, coding, topics, stream, point, retained, informs, user_data, level);
}

std::size_t text_size_of(const codec::Rendering& rendering) {
  constexpr std::size_t overhead = 32;
  std::size_t size = rendering.user_data.size();
  for (const std::string& topic : rendering.topics) size += overhead + topic.size();
  return size;
}

}  // namespace

std::size_t RecentRenderings::slot_of(const broker::Message& message, const codec::Rendering& rendering) const {
  constexpr std::size_t psprops = 4;
  return (message.number() * psprops + static_cast<std::size_t>(rendering.psprop)) % kept_.size();
}

const codec::Spliced* RecentRenderings::find(const broker::Message& message, const codec::Rendering& rendering) const {
  const Kept& kept = kept_[slot_of(message, rendering)];
  const bool is_same = kept.content.lock() == message.content() && members_of(kept.rendering) == members_of(rendering);
  return is_same ? &kept.result : nullptr;
}

void RecentRenderings::keep(const broker::Message& message, codec::Rendering rendering, const codec::Spliced& result) {
  constexpr std::size_t longest = 2048;
  if (result.headers.size() + text_size_of(rendering) > longest) return;
  const std::size_t slot = slot_of(message, rendering);
  kept_[slot] = {message.content(), std::move(rendering), result};
}

}  // namespace psgate::gateway
