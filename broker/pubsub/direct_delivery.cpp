#include "broker/pubsub/direct_delivery.hpp"

#include "broker/pubsub/fan_out.hpp"

namespace psgate::broker {

Result<std::size_t> deliver_directly(UnitOfWork& unit, Entry original, const ToSubscriptions& to) {
  Offer offer(unit.core(), std::move(original));
  for (const Subscription* subscription : to.subscriptions) {
    const auto prefix = subscription->topic_string.substr(0, static_cast<std::size_t>(subscription->prefix_size));
    offer.turn_to(share(Delivery{.topics = {prefix + to.topic}, .stream = to.stream, .retained = to.as_retained}));
    PSGATE_CHECK(deliver(unit, offer, *subscription));
  }
  return to.subscriptions.size();
}

}  // namespace psgate::broker
