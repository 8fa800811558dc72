#include "gateway/pubsub/deleted_streams.hpp"

namespace psgate::gateway {

DeletedStreams::DeletedStreams(broker::Broker& broker, Announcer& announcer)
    : broker_(broker), announcer_(announcer), next_sweep_(broker.scheduler()) {
  for (const broker::Role role : {broker::Role::publisher, broker::Role::subscriber}) {
    for (std::string& stream : roll_of(broker, role).streams()) known_.insert(std::move(stream));
  }
  broker.on_catalog_change(lifeline_.guard([this] { look(); }));
  look();
}

void DeletedStreams::look() {
  const broker::Catalog& catalog = broker_.catalog();
  if (catalog.queue_manager().pubsub_mode != broker::PubSubMode::enabled) return;
  for (std::string& stream : supported_streams(catalog)) known_.insert(std::move(stream));
  std::erase_if(known_, [&](const std::string& stream) {
    if (catalog.queue(stream)) return false;
    deleted_.insert(stream);
    announcer_.announce_event(stream_deleted(broker_, stream));
    if (const auto [named, anonymous] = broker_.subscriptions().roll().count(stream); named + anonymous > 0) {
      broker_.warn(fmt::format("{} subscription(s) on stream {} are deregistered", named + anonymous, stream),
                   {Reason::unknown_stream, "its queue has been deleted"});
    }
    return true;
  });
  if (!deleted_.empty()) next_sweep_.start({}, [this] { sweep(); });
}

void DeletedStreams::sweep() {
  constexpr std::size_t most_in_a_turn = 250;
  std::erase_if(deleted_, [this](const std::string& stream) { return broker_.catalog().queue(stream) != nullptr; });
  if (deleted_.empty()) return;
  const auto subscriptions = broker_.subscriptions().roll().numbers(*deleted_.begin(), {}, most_in_a_turn);
  auto publishers = broker_.publishers().roll().numbers(*deleted_.begin(), {}, most_in_a_turn);
  if (subscriptions.empty() && publishers.empty()) deleted_.erase(deleted_.begin());
  broker::Transaction transaction(broker_);
  for (const std::uint64_t number : subscriptions) transaction.unsubscribe(number);
  std::ignore = transaction.change_publishers({.removed = std::move(publishers)});  // A removal cannot fail.
  transaction.commit();
  next_sweep_.start({}, [this] { sweep(); });
}

}  // namespace psgate::gateway
