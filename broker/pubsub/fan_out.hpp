// Behind the gate: from a publication to an entry on each subscriber's queue.
#pragma once

#include "broker/pubsub/obstacles.hpp"
#include "broker/selector/esql/reading.hpp"
#include "broker/submission.hpp"
#include "broker/unit_of_work.hpp"

namespace psgate::broker {

inline constexpr std::int32_t final_level = 1;  // Subscribers above it intercept.

// A publication on one of its topics at a time. Its content must be in memory, and is read only once for all of them.
class Offer {
 public:
  Offer(Core& core, Entry entry);
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;

  void turn_to(Shared<Delivery> on_topic);

  [[nodiscard]] const Entry& entry() const { return entry_; }
  [[nodiscard]] const std::string& topic() const { return entry_.delivery->topics.front(); }
  [[nodiscard]] const ResolvedTopic& policy() const { return policy_; }
  [[nodiscard]] const PublicationFacts& facts() const { return facts_; }

 private:
  Core& core_;
  Entry entry_;
  ResolvedTopic policy_;
  esql::Reading content_;
  PublicationFacts facts_;
};

// Returns the number of subscribers that matched.
[[nodiscard]] Result<std::size_t> publish(UnitOfWork& unit, Entry original, const ToTopics& to,
                                          const PublishOptions& options);
// One subscriber's copy. Fails only if the topic says that it must not miss the publication.
[[nodiscard]] Status deliver(UnitOfWork& unit, const Offer& offer, const Subscription& subscription);
// Counts and logs that the filters of so many subscriptions could not judge it. `cause` is that of the first.
void note_unjudged(Core& core, const Offer& offer, const Subscription& first, std::size_t count, const Error& cause);

}  // namespace psgate::broker
