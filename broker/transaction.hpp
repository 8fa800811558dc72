// A unit of work for the gateway's own services, which have no handles: command readers, links, NATS and the console.
#pragma once

#include "broker/broker.hpp"
#include "broker/pubsub/catch_up.hpp"
#include "broker/submission.hpp"

namespace psgate::broker {

class Session;

// Every step is checked. It must end in the task that began it, and is backed out if it is destroyed first.
class Transaction {
 public:
  using Mark = std::size_t;

  explicit Transaction(Broker& broker);
  ~Transaction();

  [[nodiscard]] Broker& broker() const { return broker_; }

  // The gate. Returns how many subscribers matched, or 1 for a queue.
  [[nodiscard]] Result<std::size_t> accept(Submission submission);

  // These take any message, however faulty, and fail only if the dead-letter queue does.
  [[nodiscard]] Status dead_letter(const Entry& entry, const Address& destination, const Error& cause);
  [[nodiscard]] Status dead_letter(Draft draft, const Address& destination, const Error& cause);
  // A report goes only where the sender of the original could put it, and otherwise to the dead-letter queue.
  void report(const Entry& about, Report kind);
  void report(const Entry& about, AddressedDraft report);
  // Returns a delayed message, which this transaction has taken, to wait until then.
  void postpone(Entry entry, WallTime due);

  // For subscriptions, the caller has checked the authority. See CatchUp for how these two may ask to be repeated.
  [[nodiscard]] Result<const Subscription*> subscribe(CatchUp& catch_up, SubscriptionDefinition definition,
                                                      SessionId session);
  [[nodiscard]] Result<std::size_t> send_retained(CatchUp& catch_up, const CatchUp::Request& request);
  [[nodiscard]] Result<const Subscription*> alter_subscription(SubscriptionDefinition definition);
  void unsubscribe(std::uint64_t number);

  // The caller has checked the authority. It takes effect at commit.
  [[nodiscard]] Status change_publishers(PublisherChanges changes);
  // For a stream that a registration is the first to name: see broker/pubsub/streams.hpp.
  [[nodiscard]] Status open_stream(const std::string& name, const Principal& who, Rights needed);

  // Returns how many retained publications that were. Unless it is `local`, other gateways forget theirs too.
  [[nodiscard]] Result<std::size_t> delete_retained(const Retained::Deletion& deletion);
  // Because another gateway has.
  void forget_retained(std::string topic);

  [[nodiscard]] Mark mark() const;
  // Undoes what came after the mark as if it had never been tried.
  void roll_back_to(Mark mark);
  void commit();
  // In place of commit(): the session's unit of work takes over what has been done, and so it outlasts the task. The
  // caller bounds how much that unit holds.
  void continue_in(Session& session);

 private:
  friend class Consumer;

  Broker& broker_;
  Core& core_;
  std::unique_ptr<UnitOfWork> unit_;
};

}  // namespace psgate::broker
