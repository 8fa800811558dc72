// The changes that are not messages. Each takes effect at once and joins the open group; the caller has checked the
// authority.
#pragma once

#include "broker/xa/branches.hpp"

namespace psgate::broker {

class Administration {
 public:
  using IsShared = std::function<bool(std::string_view topic)>;

  explicit Administration(Core& core) : core_(core) {}

  [[nodiscard]] Status define(Definition definition);
  // A subscription is found by its number, and all else by name.
  [[nodiscard]] Status alter(Definition definition);
  // Not for subscriptions. A queue must be closed and, unless it is purged, empty.
  [[nodiscard]] Status remove(Kind kind, const std::string& name, bool purge = false);
  // Removes all the messages of a closed queue, or after a crash none.
  [[nodiscard]] Status clear(const QueueView& queue);
  // Changes nothing else, not even ALTDATE, and so may be called from Broker::on_queue_use().
  void arm(const Queue& queue, ArmedEvents events);
  // For when the first user is defined. Sessions that were let in unchecked become nobody's; but for the one that
  // defined the user, which becomes that user's and so can finish its script.
  void end_trust(SessionId definer, const std::string& first_user);
  // From now on, those of their calls that fail if the queue manager is quiescing do so. That includes waiting gets.
  void quiesce(const std::vector<SessionId>& sessions);
  // Decides an XA branch in its coordinator's place, or forgets that this was done.
  [[nodiscard]] Status resolve(std::uint64_t branch, Branches::Resolution resolution);

  // Replaces the topic objects that clusters have brought.
  void adopt_topics(std::vector<TopicDefinition> topics);
  // The queue on which publications wait for other gateways. It is defined if need be.
  [[nodiscard]] Result<QueueView> provide_outbox();
  // From now on, publications on such topics go to the outbox as well. With no function, none does.
  void share_topics(IsShared is_shared);
  // For gateways that have come to be within reach of the retained publications that were made here.
  void offer_retained();

 private:
  Core& core_;
};

}  // namespace psgate::broker
