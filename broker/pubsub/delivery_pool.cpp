#include "broker/pubsub/delivery_pool.hpp"

#include <boost/container_hash/hash.hpp>

#include "broker/record.hpp"

namespace psgate::broker {

Shared<Delivery> DeliveryPool::share(Delivery delivery) {
  constexpr std::size_t longest_topic = 256;  // So that what the pool alone keeps alive stays small.
  if (delivery.topics.size() != 1 || delivery.topics.front().size() > longest_topic) {
    return broker::share(std::move(delivery));
  }
  deliveries_.resize(slots);
  std::size_t hash = std::hash<std::string>()(delivery.topics.front());
  boost::hash_combine(hash, delivery.style.get());
  Shared<Delivery>& slot = deliveries_[hash % slots];
  if (slot && *slot == delivery) return slot;
  forget_some_unused();
  return slot = broker::share(std::move(delivery));
}

void DeliveryPool::forget_some_unused() {
  constexpr int slots_per_newcomer = 64;
  for (int count = 0; count < slots_per_newcomer; ++count) {
    Shared<Delivery>& slot = deliveries_[next_to_check_++ % slots];
    if (slot && slot->use_count() == 1) slot.reset();
  }
}

Shared<Delivery> DeliveryPool::share_loaded(Delivery delivery) {
  if (delivery.style) {
    styles_.resize(slots);
    std::weak_ptr<const Style>& slot = styles_[std::hash<std::string>()(pack(*delivery.style)) % slots];
    if (auto known = slot.lock(); known && *known == *delivery.style) delivery.style = std::move(known);
    slot = delivery.style;
  }
  return share(std::move(delivery));
}

}  // namespace psgate::broker
